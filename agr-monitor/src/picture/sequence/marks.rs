//! The shapes of arrows. The legend draws its samples with the same code.

use maud::{Markup, html};

use super::arrow::{Arrow, Branch};
use crate::picture::legend::Key;
use crate::picture::style::{ACCENT, BAD, INK, MUTED, PAPER, Tone, WARN};
use crate::picture::svg::{block, shape, stroke};
use crate::{Ending, Fate};

/// How far a message to oneself reaches out, and down.
pub const LOOP: [i32; 2] = [40, 12];

/// All that decides an arrow's shape.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Look {
    is_request: bool,
    is_reply: bool,
    is_timed_out: bool,
    fate: Fate,
    branch: Option<Branch>,
}

const PLAIN: Look = Look {
    is_request: false,
    is_reply: false,
    is_timed_out: false,
    fate: Fate::Received,
    branch: None,
};

impl Look {
    pub fn of(arrow: &Arrow<'_>) -> Self {
        let status = arrow.row.status;
        Self {
            is_request: status.ending.is_some(),
            is_reply: arrow.row.reply_to.is_some(),
            is_timed_out: status.ending == Some(Ending::TimedOut),
            fate: status.fate,
            branch: arrow.branch,
        }
    }

    fn tone(self) -> Tone {
        match self.fate {
            Fate::Refused | Fate::Lost => BAD,
            _ if self.is_timed_out => WARN,
            Fate::Pending | Fate::Untracked => MUTED,
            Fate::Received => INK,
        }
    }

    /// An arrow from `from` to `to` at height `y`, or a loop if the two are the same.
    pub fn draw(self, from: i32, to: i32, y: i32) -> Markup {
        let tone = self.tone();
        let out = if to < from { -1 } else { 1 };
        let (way, end_y) = if to == from {
            (-1, y + LOOP[1])
        } else {
            (out, y)
        };
        // What did not arrive stops short, at a mark of its own.
        let tip = match (self.fate, self.branch) {
            (Fate::Received, Some(Branch::Or)) => to - way * 15,
            (Fate::Received, _) => to,
            _ => to - way * 14,
        };
        let line = match to == from {
            true => format!("M{from} {y}h{}V{end_y}H{tip}", LOOP[0]),
            false => format!("M{from} {y}H{tip}"),
        };
        let head = format!(
            "M{} {}L{tip} {end_y}l{} 4.5",
            tip - way * 9,
            end_y as f32 - 4.5,
            -way * 9
        );
        let mark = to - way * 8;
        let clock = from
            + out
                * if self.branch == Some(Branch::Xor) {
                    23
                } else {
                    14
                };
        html! {
            (stroke(&line, 1.4, self.is_reply.then_some("5 3"), tone))
            @if self.is_request { (shape(&head, tone)) } @else { (stroke(&head, 1.4, None, tone)) }
            @match self.fate {
                Fate::Received => {}
                Fate::Refused => (stroke(&format!("M{} {}v14", tip + way * 3, end_y - 7), 3.0, None, tone)),
                Fate::Lost => (stroke(&format!("M{} {}l9 10m0-10l-9 10", mark as f32 - 4.5, end_y - 5), 2.0, None, tone)),
                Fate::Pending => (hollow(&circle(mark, end_y, 4), tone)),
                Fate::Untracked => (stroke(&format!("M{} {end_y}h12", mark - 5), 2.0, Some("2 2"), tone)),
            }
            @if self.is_timed_out {
                (hollow(&circle(clock, y, 5), WARN))
                (stroke(&format!("M{clock} {}v3h3", y - 3), 1.2, None, WARN))
            }
            @match self.branch {
                Some(Branch::And) => (and_bar(from, y - 7, y + 7)),
                Some(Branch::Or) => (hollow(&diamond(mark, end_y), ACCENT)),
                Some(Branch::Xor) => {
                    (hollow(&diamond(from + out * 8, y), ACCENT))
                    (stroke(&format!("M{} {}l6 6m0-6l-6 6", from + out * 8 - 3, y - 3), 1.2, None, ACCENT))
                }
                None => {}
            }
        }
    }
}

/// Agent UML's heavy bar, from which all copies of a broadcast leave.
pub fn and_bar(x: i32, top: i32, bottom: i32) -> Markup {
    block([x - 3, top, 6, bottom - top], 1, INK)
}

fn circle(x: i32, y: i32, r: i32) -> String {
    format!(
        "M{} {y}a{r} {r} 0 1 0 {} 0a{r} {r} 0 1 0 {} 0",
        x - r,
        2 * r,
        -2 * r
    )
}

fn diamond(x: i32, y: i32) -> String {
    format!("M{} {y}l7-7l7 7l-7 7z", x - 7)
}

fn hollow(path: &str, tone: Tone) -> Markup {
    html! { (shape(path, PAPER)) (stroke(path, 1.4, None, tone)) }
}

/// The legend's keys: for the marks that `arrows` use, or for all.
pub fn keys(arrows: Option<&[&Arrow<'_>]>) -> Vec<Key> {
    let fated = |fate| Look { fate, ..PLAIN };
    let branched = |branch| Look {
        branch: Some(branch),
        ..PLAIN
    };
    let request = Look {
        is_request: true,
        ..PLAIN
    };
    let samples = [
        (PLAIN, "message"),
        (request, "request"),
        (
            Look {
                is_reply: true,
                ..PLAIN
            },
            "reply",
        ),
        (fated(Fate::Refused), "refused"),
        (fated(Fate::Lost), "lost"),
        (fated(Fate::Pending), "pending"),
        (fated(Fate::Untracked), "untracked"),
        (
            Look {
                is_timed_out: true,
                ..request
            },
            "timed out",
        ),
        (branched(Branch::And), "AND: broadcast"),
        (
            Look {
                is_reply: true,
                ..branched(Branch::Or)
            },
            "OR: collected reply",
        ),
        (branched(Branch::Xor), "XOR: one of a role"),
    ];
    let shows = |look: Look, sample: Look| {
        (sample != PLAIN || !(look.is_request || look.is_reply))
            && (look.is_request || !sample.is_request)
            && (look.is_reply || !sample.is_reply)
            && (look.is_timed_out || !sample.is_timed_out)
            && (look.fate == sample.fate || sample.fate == Fate::Received)
            && (look.branch == sample.branch || sample.branch.is_none())
    };
    let is_used =
        |sample| arrows.is_none_or(|all| all.iter().any(|it| shows(Look::of(it), sample)));
    let used = samples.into_iter().filter(|(sample, _)| is_used(*sample));
    used.map(|(sample, meaning)| Key {
        sample: sample.draw(2, 40, 0),
        sample_width: 40,
        meaning: meaning.into(),
    })
    .collect()
}
