use agr_core::prelude::*;

use super::{Note, Part, Stage, each_type};

macro_rules! cast {
    ($($name:ident $places:expr),*) => {
        $(
            struct $name(Part<AgentHandle>);

            #[agent]
            impl Agent for $name {
                async fn live(&mut self, cx: &mut Context) -> Result<()> {
                    loop {
                        let note = *cx.receive().await.get::<Note>().unwrap();
                        for (to, note) in self.0.play(note) {
                            cx.send(&to, note)?;
                        }
                    }
                }
            }
        )*

        pub async fn play() {
            let (kernel, stage, mut cast) = (Kernel::new(), Stage::new(), Vec::new());
            $(for me in $places {
                cast.push(kernel.launch($name(stage.part(me))).await.unwrap());
            })*
            for (to, note) in stage.open(cast) {
                kernel.send(&to, note).unwrap();
            }
            stage.finished().await;
        }
    };
}
each_type!(cast);
