// Pans and zooms the screen's picture, and follows clicks on its parts.
import { go, here } from "./page.js";

const [LEAST_ZOOM, MOST_ZOOM, ZOOM_STEP] = [0.25, 3, 1.2];
/** Fitting stops where text would become too small to read. */
const LEAST_FIT = 0.75;
const DRAG_PX = 4;

/** @type {{ x: number, y: number, isPan: boolean } | undefined} */
let drag;
/** While a picture grows this only shrinks, so that its size does not flicker. */
let fitted = 1;

function canvas() {
  const element = document.querySelector(".canvas");
  const sheet = element?.firstElementChild;
  return element instanceof HTMLElement && sheet instanceof HTMLElement ? { element, sheet } : undefined;
}

/** Applies the zoom in the address, marks the chosen message, and stays with a growing diagram. */
function arrange() {
  const { element, sheet } = canvas() ?? {};
  if (!element || !sheet) return;
  const pictures = Array.from(sheet.querySelectorAll("svg"));
  const width = Math.max(...pictures.map((svg) => svg.width.baseVal.value));
  const height = "whole" in element.dataset ? pictures[0].height.baseVal.value : 0;
  const [across, down] = [(element.offsetWidth - 16) / width, (element.offsetHeight - 16) / height];
  fitted = Math.max(LEAST_FIT, Math.min(fitted, across, down < LEAST_FIT ? 1 : down));
  const asked = Number(new URLSearchParams(location.hash.slice(1)).get("zoom"));
  sheet.style.zoom = String(asked ? clamp(asked) : fitted);
  chosen()?.classList.add("agr-selected");
  if (element.dataset.feed && !("held" in element.dataset)) element.scrollTop = element.scrollHeight;
}

function refit() {
  fitted = 1;
  arrange();
}

function chosen() {
  const id = new URLSearchParams(location.search).get("message");
  return id ? document.querySelector(`.agr-message[data-message="${CSS.escape(id)}"]`) : null;
}

/** @param {number} zoom */
function clamp(zoom) {
  return Math.min(MOST_ZOOM, Math.max(LEAST_ZOOM, zoom));
}

/**
 * @param {number} steps Zero goes back to the fitting size.
 * @param {MouseEvent} [about] The point that stays where it is; by default the middle.
 */
export function zoomBy(steps, about) {
  const { element, sheet } = canvas() ?? {};
  if (!element || !sheet) return;
  const old = Number(sheet.style.zoom);
  const zoom = clamp(old * ZOOM_STEP ** steps);
  const box = element.getBoundingClientRect();
  const [x, y] = about ? [about.x - box.x, about.y - box.y] : [box.width / 2, box.height / 2];
  const [left, top] = [(element.scrollLeft + x) / old, (element.scrollTop + y) / old];
  const wasAtEnd = element.scrollHeight - element.clientHeight - element.scrollTop < 1;
  history.replaceState(null, "", location.pathname + location.search + (steps ? `#zoom=${zoom.toFixed(2)}` : ""));
  refit();
  const now = Number(sheet.style.zoom);
  element.scrollTo(left * now - x, wasAtEnd && element.dataset.feed ? element.scrollHeight : top * now - y);
}

/**
 * Goes where a part of a picture leads.
 * @param {SVGElement} part
 */
export function follow(part) {
  const { message, agent, role, group, type, from } = part.dataset;
  const at = new URLSearchParams(location.search).get("at") ?? undefined;
  const open = (/** @type {string} */ screen, /** @type {Record<string, string | undefined>} */ query) => {
    const given = Object.entries({ ...query, at }).flatMap(([key, value]) => (value ? [[key, value]] : []));
    go(new URL(`${screen}?${new URLSearchParams(given)}`, location.href));
  };
  const { position, by } = canvas()?.element.dataset ?? {};
  if (message) go(here({ message, position, around: undefined }));
  else if (agent) open("agent", { id: agent });
  else if (type) open("agents", { search: type });
  else if (group) open("organisation", { pattern: group });
  else if (role) open("messages", { role });
  else if (from && by && by !== "group") open("messages", { [by]: from });
}

export function startCanvas() {
  let shown = "";
  const arrive = () => {
    const element = canvas()?.element;
    refit();
    if (!element) return void (shown = "");
    const { position = "", feed } = element.dataset;
    const query = new URLSearchParams(location.search);
    const isFromItsEnd = feed || (position && !query.has("position") && !query.has("around"));
    // Stepping back a window lands at its end, next to where the reader was.
    if (position !== shown) element.scrollTop = isFromItsEnd || Number(position) < Number(shown) ? element.scrollHeight : 0;
    shown = position;
    chosen()?.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  arrive();
  document.addEventListener("agr:navigated", arrive);
  document.addEventListener("agr:updated", () => {
    arrange();
    shown = canvas()?.element.dataset.position ?? "";
  });
  addEventListener("resize", refit);
  addEventListener("wheel", (event) => {
    if (!event.ctrlKey || !isOnCanvas(event)) return;
    event.preventDefault();
    zoomBy(-Math.max(-1, Math.min(1, event.deltaY / 50)) || 0.001, event);
  }, { passive: false });
  addEventListener("pointerdown", (event) => {
    const isGrab = event.pointerType === "mouse" && event.button === 0 && isOnCanvas(event);
    drag = isGrab ? { x: event.x, y: event.y, isPan: false } : undefined;
  });
  addEventListener("pointermove", (event) => {
    if (!drag || !event.buttons) return;
    if (!drag.isPan && Math.hypot(event.x - drag.x, event.y - drag.y) < DRAG_PX) return;
    canvas()?.element.scrollBy(drag.x - event.x, drag.y - event.y);
    drag = { x: event.x, y: event.y, isPan: true };
  });
  addEventListener("click", (event) => {
    const part = isOnCanvas(event) && !drag?.isPan && event.target instanceof Element
      && event.target.closest(".agr-message, .agr-lifeline, .agr-node, .agr-edge");
    if (part instanceof SVGElement) follow(part);
  });
}

/** @param {Event} event */
function isOnCanvas({ target }) {
  return target instanceof Element && target.closest(".sheet") !== null;
}
