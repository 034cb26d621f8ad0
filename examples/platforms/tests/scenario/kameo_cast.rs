macro_rules! cast {
    ($($name:ident $places:expr),*) => {
        cast!(@woven [#[agr_core::agent]] $($name $places),*);
        cast!(@plain [#[allow(unused)]] $($name $places),*);
    };
    (@$module:ident [#$attribute:tt] $($name:ident $places:expr),*) => {
        pub mod $module {
            use kameo::prelude::*;

            use super::super::{Note, Part, Stage};

            struct Mail(Note);

            $(
                #[derive(Actor)]
                struct $name(Part<Recipient<Mail>>);

                #$attribute
                impl Message<Mail> for $name {
                    type Reply = ();

                    async fn handle(&mut self, Mail(note): Mail, _: &mut Context<Self, ()>) {
                        for (to, note) in self.0.play(note) {
                            to.tell(Mail(note)).await.unwrap();
                        }
                    }
                }
            )*

            pub async fn play() {
                let (stage, mut cast) = (Stage::new(), Vec::new());
                $(for me in $places {
                    let actor = $name::spawn($name(stage.part(me)));
                    actor.wait_for_startup().await;
                    cast.push(actor.recipient());
                })*
                for (to, note) in stage.open(cast) {
                    to.tell(Mail(note)).await.unwrap();
                }
                stage.finished().await;
            }
        }
    };
}
super::each_type!(cast);
