//! Runs the Rust examples of the README and the docs as doctests.

macro_rules! pages {
    ($($name:ident = $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme = "README.md",
    attributes = "docs/attributes.md",
    cli = "docs/cli.md",
    monitor = "docs/monitor.md",
    spans = "docs/spans.md",
    views = "docs/views.md",
    dashboard = "docs/dashboard.md",
    platforms = "docs/platforms/README.md",
    aspects = "docs/aspects.md",
    testing = "docs/testing.md",
    guide = "docs/guide.md",
    archive = "docs/archive.md",
    diagrams = "docs/diagrams.md",
}
