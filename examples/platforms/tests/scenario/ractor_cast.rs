macro_rules! cast {
    ($($name:ident $places:expr),*) => {
        cast!(@woven [#[agr_core::agent]] false, $($name $places),*);
        cast!(@plain [#[allow(unused)]] true, $($name $places),*);
    };
    (@$module:ident [#$attribute:tt] $is_named:expr, $($name:ident $places:expr),*) => {
        pub mod $module {
            use ractor::{Actor, ActorProcessingErr, ActorRef};

            use super::super::{NAMES, Note, Part, Stage};

            $(
                struct $name(Part<ActorRef<Note>>);

                #$attribute
                impl Actor for $name {
                    type Msg = Note;
                    type State = ();
                    type Arguments = ();

                    async fn pre_start(&self, _: ActorRef<Note>, _: ()) -> Result<(), ActorProcessingErr> {
                        Ok(())
                    }

                    async fn handle(&self, _: ActorRef<Note>, note: Note, _: &mut ()) -> Result<(), ActorProcessingErr> {
                        // A second poll must not count again.
                        tokio::task::yield_now().await;
                        for (to, note) in self.0.play(note) {
                            to.cast(note)?;
                        }
                        Ok(())
                    }
                }
            )*

            pub async fn play() {
                let (stage, mut cast, mut tasks) = (Stage::new(), Vec::new(), Vec::new());
                $(for me in $places {
                    // With no attribute, only a name tells an actor's type.
                    let name = $is_named.then(|| NAMES[me].replace('-', "_"));
                    let (actor, task) = Actor::spawn(name, $name(stage.part(me)), ()).await.unwrap();
                    cast.push(actor);
                    tasks.push(task);
                })*
                for (to, note) in stage.open(cast.clone()) {
                    to.cast(note).unwrap();
                }
                stage.finished().await;
                for (actor, task) in cast.iter().zip(tasks) {
                    actor.drain().unwrap();
                    task.await.unwrap();
                }
            }
        }
    };
}
super::each_type!(cast);
