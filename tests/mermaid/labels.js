// Has Mermaid draw the diagram on stdin, and prints as a JSON array the text of its nodes,
// or of the elements that the first argument selects.
import { readFileSync } from "node:fs";
import { JSDOM } from "jsdom";

const { window } = new JSDOM();
const { document, CSSStyleSheet } = window;
Object.assign(globalThis, { window, document, CSSStyleSheet });
// jsdom has no canvas; without one, Mermaid estimates the size of text.
window.HTMLCanvasElement.prototype.getContext = () => null;

const { default: mermaid } = await import("mermaid");
const { svg } = await mermaid.render("graph", readFileSync(0, "utf8"));
const labels = JSDOM.fragment(svg).querySelectorAll(process.argv[2] ?? ".node text");
console.log(JSON.stringify(Array.from(labels, (label) => label.textContent)));
