//! How a test names a message: `Order`, or `Buyer -> Seller: Order`.

use agr_core::aspect::glob;

use super::line::{Line, Party};

impl Party {
    /// Whether `pattern` matches its name, its type or the role under which it took part.
    pub fn is(&self, pattern: &str) -> bool {
        let names = [
            Some(&self.name),
            self.type_name.as_ref(),
            self.role.as_ref(),
        ];
        names
            .into_iter()
            .flatten()
            .any(|name| glob(pattern.trim(), name))
    }
}

impl Line {
    pub fn fits(&self, pattern: &str) -> bool {
        let pattern = pattern.trim();
        // Content may hold an arrow too, so the whole is first tried as a message.
        if self.says(pattern) || self.to_string() == pattern {
            return true;
        }
        let Some((sender, rest)) = pattern.split_once("->") else {
            return false;
        };
        let (receiver, message) = rest.split_once(": ").unwrap_or((rest, "*"));
        let is_for = match &self.receiver {
            Some(party) => party.is(receiver),
            None => glob(
                receiver.trim(),
                self.row.receiver_role.as_deref().unwrap_or("nobody"),
            ),
        };
        self.sender.is(sender) && is_for && self.says(message.trim())
    }

    fn says(&self, pattern: &str) -> bool {
        let label = self.row.label.as_deref().unwrap_or("");
        let own_type = label.split("::").next().unwrap_or(label);
        [label, own_type, &self.message()]
            .iter()
            .any(|text| glob(pattern, text))
    }
}
