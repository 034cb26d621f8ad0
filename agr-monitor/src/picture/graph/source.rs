//! The conversation graph as Mermaid and PlantUML.

use crate::archive::Network;
use crate::picture::plantuml::escaped;
use crate::render::graph::{caption, flowchart, has_failures, is_dashed};
use crate::render::quote;

pub fn mermaid(network: &Network, notes: &[String]) -> String {
    let mut source = Vec::new();
    // Writing to memory cannot fail.
    let _ = flowchart(&mut source, &network.nodes, network.edges.iter().cloned());
    let notes = notes.iter().enumerate();
    let notes = notes.map(|(index, note)| format!("  note{index}>{}]\n", quote::mermaid(note)));
    String::from_utf8_lossy(&source).into_owned() + &notes.collect::<String>()
}

pub fn plantuml(network: &Network, notes: &[String]) -> String {
    let mut lines = vec!["@startuml".to_owned(), "left to right direction".into()];
    for (index, node) in network.nodes.iter().enumerate() {
        let stereotype = if is_dashed(node) { " <<unknown>>" } else { "" };
        lines.push(format!(
            "rectangle \"{}\"{stereotype} as n{index}",
            escaped(&node.name)
        ));
    }
    for edge in &network.edges {
        let arrow = if has_failures(edge) { "..>" } else { "-->" };
        lines.push(format!(
            "n{} {arrow} n{} : {}",
            edge.from,
            edge.to,
            escaped(&caption(edge))
        ));
    }
    for (index, note) in notes.iter().enumerate() {
        lines.push(format!("note \"{}\" as note{index}", escaped(note)));
    }
    lines.join("\n") + "\n@enduml\n"
}
