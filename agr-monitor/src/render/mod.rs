//! Views as text, JSON, XML, DOT and Mermaid.
