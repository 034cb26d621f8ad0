use agr_core::agent;
use agr_core::sync::mpsc::{self, Receiver, Sender};

use super::{Note, Part, Stage, each_type};

macro_rules! cast {
    ($($name:ident $places:expr),*) => {
        $(
            struct $name(Part<Sender<Note>>);

            impl $name {
                #[agent]
                async fn run(self, mut inbox: Receiver<Note>) {
                    while let Some(note) = inbox.recv().await {
                        for (to, note) in self.0.play(note) {
                            to.send(note).await.unwrap();
                        }
                    }
                }
            }
        )*

        pub async fn play() {
            let (stage, mut cast) = (Stage::new(), Vec::new());
            $(for me in $places {
                let (address, inbox) = mpsc::channel(64);
                tokio::spawn($name(stage.part(me)).run(inbox));
                cast.push(address);
            })*
            for (to, note) in stage.open(cast) {
                to.send(note).await.unwrap();
            }
            stage.finished().await;
        }
    };
}
each_type!(cast);
