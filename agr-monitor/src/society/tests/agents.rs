use std::collections::HashSet;

use agr_core::{AgentId, Kind, Outcome, Refusal};

use crate::society::names::Names;
use crate::society::script::Script;
use crate::{Entry, Phase, Society, View};

#[test]
fn agents_are_named_by_type_or_as_given() {
    let mut run = Script::default();
    run.launch(1, "Broker");
    run.launch(2, "Broker").text("bob");
    run.launch(0, "Broker").outcome(Refusal::ShuttingDown);
    run.launch(3, "Broker");
    run.add(Kind::Exit, 2);
    run.launch(4, "Client").text("bob");
    run.launch(5, "Client").text("Broker-1");
    run.launch(6, "Client").text("Broker-4");
    run.launch(7, "Broker");
    run.launch(8, "Client").text("host");
    run.launch(9, "Client").text("agent#10");
    let society = run.society();
    let names: Vec<_> = (0..=10).map(|id| society.name(AgentId(id))).collect();
    let expected = "host Broker-1 bob Broker-3 bob#4 Broker-1#5 Broker-4 Broker-4#7 host#8 agent#10#9 agent#10";
    assert_eq!(names, expected.split(' ').collect::<Vec<_>>());
    assert_eq!(society.agents().count(), 8);
}

#[test]
fn no_two_agents_share_a_name() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut names, mut seen) = (Names::default(), HashSet::new());
    // More given names than are remembered.
    for id in 1..260_000 {
        let word = format!(
            "{}{}{}",
            ["A", "A-1"][rng.usize(..2)],
            ["-", "#"][rng.usize(..8) / 7],
            rng.u64(..id)
        );
        let plain = format!("p{}", rng.u32(..1_000_000));
        let given = [None, Some(&*word), Some(&*plain), Some(&*plain)][rng.usize(..4)];
        let name = names.assign(AgentId(id), Some(["A", "A-1"][rng.usize(..2)]), given);
        assert!(seen.insert(name.clone()), "{name}");
    }
}

#[test]
fn a_phase_covers_both_its_records() {
    struct Phases(Vec<Option<Phase>>);
    impl View for Phases {
        fn entry(&mut self, _: &Entry<'_>, society: &Society) {
            self.0.push(society.agent(AgentId(1)).unwrap().phase);
        }
    }
    let mut run = Script::default();
    run.launch(1, "A");
    run.add(Kind::Live, 1).outcome(Outcome::Begun);
    run.add(Kind::Action, 1);
    run.add(Kind::Live, 1).outcome(Outcome::Killed);
    run.add(Kind::Exit, 1);
    let live = Some(Phase::Live);
    assert_eq!(
        run.view(Phases(Vec::new())).0,
        [None, live, live, live, None]
    );
}

#[test]
fn churn_is_forgotten_but_not_the_sender_of_an_open_message() {
    let mut run = Script::default();
    for id in 1..=30_000 {
        run.launch(id, "Worker");
        run.add(Kind::CreateGroup, id).kernel(id).group("c", "g");
        run.send(id, 0, id);
        if id != 7 {
            run.receive(0, id);
        }
        run.add(Kind::Exit, id).kernel(id);
    }
    let society = run.society();
    let known = (1..=30_000).filter_map(|id| society.agent(AgentId(id)));
    assert!((4096..8200).contains(&known.count()));
    assert_eq!(society.name(AgentId(7)), "Worker-7");
    assert_eq!(society.name(AgentId(8)), "agent#8");
    assert_eq!(society.open_messages().count(), 1);
    assert_eq!(society.organizations().count(), 0);
}
