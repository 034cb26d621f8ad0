use agr_monitor::views::Groups;

use self::platform::{Town, letter};
use super::{NAMES, Stage};
use crate::harness::{Wiring, monitored};

#[expect(dead_code, reason = "its `main`")]
#[path = "../../src/bin/homemade.rs"]
mod platform;

pub fn play() {
    let (mut town, stage) = (Town::default(), Stage::new());
    let cast = NAMES.map(|name| town.settle(name.split('-').next().unwrap()));
    // A letter's body is its place among these.
    let mut notes = Vec::new();
    let post = |town: &mut Town, notes: &mut Vec<_>, mail: Vec<_>| {
        for (to, note) in mail {
            town.send(to, letter("Note", notes.len()));
            notes.push(note);
        }
    };
    post(&mut town, &mut notes, stage.open(cast.into()));
    town.run(|town, agent, mail| {
        let me = cast.iter().position(|it| *it == agent).unwrap();
        let answers = stage.part(me).play(notes[mail.body]);
        post(town, &mut notes, answers);
    });
}

#[test]
fn its_roles_are_counted_by_its_own_rules() {
    let run = monitored(Wiring::Layer, |_| {
        let mut town = Town::default();
        let folk = [(); 5].map(|()| town.settle("Folk"));
        for agent in folk {
            let _ = town.join(agent, "market", "seller");
        }
        // Here it is a role like any other: it has two holders, and no successor.
        for agent in &folk[..2] {
            town.join(*agent, "guild", "manager").unwrap();
        }
        town.join(folk[2], "guild", "clerk").unwrap();
        town.join(folk[3], "bank", "manager").unwrap();
        town.join(folk[4], "bank", "clerk").unwrap();
        assert!(town.leave(folk[3], "bank", "manager"));
        assert!(town.leave(folk[0], "market", "seller"));
        assert!(!town.leave(folk[0], "market", "seller"));
    });
    let summary = &run.summary;
    assert_eq!((summary.roles.accepted, summary.roles.rejected), (9, 1));
    assert_eq!((summary.groups.created, summary.groups.destroyed), (0, 0));
    assert_eq!((summary.agents.internal, summary.agents.unknown), (0, 0));
    let mut held = Vec::new();
    for group in run.recording.view(Groups::default()).unwrap().rows() {
        assert_eq!(group.manager, None, "{}", group.name);
        for role in group.roles {
            let holders: Vec<_> = role.holders.iter().map(|name| name.as_str()).collect();
            held.push(format!(
                "{}/{}: {}",
                group.name,
                role.name,
                holders.join(" ")
            ));
        }
    }
    let expected = [
        "market/seller: Folk-2 Folk-3 Folk-4",
        "guild/clerk: Folk-3",
        "guild/manager: Folk-1 Folk-2",
        "bank/clerk: Folk-5",
        "bank/manager: ",
    ];
    assert_eq!(held, expected);
}
