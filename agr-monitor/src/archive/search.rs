//! Finding text, whatever the case of its ASCII letters.

use memchr::memmem::Finder;

pub struct Needle {
    finder: Finder<'static>,
    lowered: Vec<u8>,
}

impl Needle {
    /// Nothing if there is nothing to find.
    pub fn new(text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| Self {
            finder: Finder::new(&text.to_ascii_lowercase()).into_owned(),
            lowered: Vec::new(),
        })
    }

    pub fn is_in(&mut self, text: &str) -> bool {
        self.load(text.as_bytes());
        self.next_from(0).is_some()
    }

    /// Takes the text for [`next_from`](Self::next_from).
    pub fn load(&mut self, text: &[u8]) {
        self.lowered.clear();
        self.lowered.extend(text.iter().map(u8::to_ascii_lowercase));
    }

    /// The first place where it is in the text, from `start` on.
    #[inline]
    pub fn next_from(&self, start: usize) -> Option<usize> {
        Some(start + self.finder.find(&self.lowered[start..])?)
    }
}
