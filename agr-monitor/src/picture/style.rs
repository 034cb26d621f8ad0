//! The colours. Shapes paint with `currentColor`, and a class says which colour that is.

/// The name of a class that sets a colour.
pub(super) type Tone = &'static str;

pub(super) const INK: Tone = "agr-ink";
pub(super) const MUTED: Tone = "agr-muted";
/// Lines that carry meaning, but should not be read first.
pub(super) const LINE: Tone = "agr-line";
/// Grids and separators.
pub(super) const RULE: Tone = "agr-rule";
pub(super) const PANEL: Tone = "agr-panel";
pub(super) const PAPER: Tone = "agr-paper";
pub(super) const ACCENT: Tone = "agr-accent";
pub(super) const GOOD: Tone = "agr-good";
pub(super) const WARN: Tone = "agr-warn";
pub(super) const BAD: Tone = "agr-bad";
/// For groups and series. Red means trouble and amber a time-out, so none is red and orange comes late.
pub(super) const SERIES: [Tone; 7] = [
    "agr-c0", "agr-c1", "agr-c2", "agr-c3", "agr-c4", "agr-c5", "agr-c6",
];

// Plain light colours come first, for renderers that know no variables and skip `@supports`.
macro_rules! stylesheet {
    ($($name:literal $light:literal $dark:literal,)*) => {
        concat!(
            ".agr-picture{color:#1c2330}\n",
            $(".agr-", $name, "{color:", $light, "}\n",)*
            "@supports (color:light-dark(red,red)){\n",
            $(".agr-", $name, "{color:var(--agr-", $name, ",light-dark(", $light, ",", $dark, "))}\n",)*
            ".agr-picture{color:var(--agr-ink,light-dark(#1c2330,#e4e8ef));",
            "font-family:var(--agr-font,system-ui,sans-serif);direction:ltr}\n",
            ".agr-edge:is(:hover,:focus-visible,.agr-selected)>.agr-course>*{color:var(--agr-accent,light-dark(#2457c5,#86b0ff));stroke-width:3.5}\n",
            ".agr-file{color-scheme:light dark}\n",
            ".agr-picture g:hover>.agr-hit{fill-opacity:.1}\n",
            ".agr-selected>.agr-hit,.agr-picture g:focus-visible>.agr-hit{fill-opacity:.18;stroke:currentColor}\n",
            ".agr-dimmed{opacity:.25}\n",
            "}\n",
        )
    };
}

/// The CSS of every picture. A page that embeds pictures serves it; a standalone file holds it.
pub const STYLESHEET: &str = stylesheet! {
    "paper" "#ffffff" "#14181f",
    "panel" "#f2f4f8" "#222834",
    "rule" "#dde2ea" "#303848",
    "line" "#8590a2" "#6c788c",
    "ink" "#1c2330" "#e4e8ef",
    "muted" "#596579" "#9ca8ba",
    "accent" "#2457c5" "#86b0ff",
    "good" "#1a7a4a" "#56c88c",
    "warn" "#9a5700" "#f0b24e",
    "bad" "#c0242c" "#ff8585",
    "c0" "#3b82d6" "#5ba0f0",
    "c1" "#1f9d78" "#3cc49b",
    "c2" "#9160d8" "#b48cf0",
    "c3" "#d65c9e" "#ee86bd",
    "c4" "#cc7f0a" "#e8a93c",
    "c5" "#7d9420" "#aec653",
    "c6" "#8c6248" "#c49a7e",
};
