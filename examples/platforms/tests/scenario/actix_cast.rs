use actix::prelude::*;
use agr_core::{Stamp, agent};

use super::{Note, Part, Stage, each_type};

#[derive(Message, agr_core::Message)]
#[rtype(result = "()")]
struct Mail(Note, Stamp);

macro_rules! cast {
    ($($name:ident $places:expr),*) => {
        $(
            struct $name(Part<Recipient<Mail>>);

            #[agent]
            impl Actor for $name {
                type Context = Context<Self>;
            }

            #[agent]
            impl Handler<Mail> for $name {
                type Result = ();

                fn handle(&mut self, Mail(note, _): Mail, _: &mut Context<Self>) {
                    for (to, note) in self.0.play(note) {
                        to.do_send(Mail(note, Stamp::here()));
                    }
                }
            }
        )*

        pub async fn play() {
            let (stage, mut cast) = (Stage::new(), Vec::new());
            $(cast.extend(($places).map(|me| $name(stage.part(me)).start().recipient()));)*
            for (to, note) in stage.open(cast) {
                to.do_send(Mail(note, Stamp::here()));
            }
            stage.finished().await;
        }
    };
}
each_type!(cast);
