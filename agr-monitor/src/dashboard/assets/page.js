// Keeps the page equal to what the server has for its address: after a click, and as the run grows.
import { isBeingRead } from "./hold.js";
import { morph } from "./morph.js";

const POLL_MS = 80;

let asking = new AbortController();
let timer = 0;
/** The latest page, and the parts of it that were kept back from a reader. */
let latest = { html: "", held: /** @type {Element[]} */ ([]) };

/**
 * Shows another address.
 * @param {URL} url
 * @param {"push" | "replace"} [entry] What becomes of the current entry in the history.
 */
export function go(url, entry = "push") {
  if (url.pathname === location.pathname) url.hash = location.hash;
  history[entry === "push" ? "pushState" : "replaceState"](null, "", url);
  void load(true);
}

/**
 * This address with some parameters changed. An empty value removes one.
 * @param {Record<string, string | undefined>} changes
 */
export function here(changes) {
  const url = new URL(location.href);
  for (const [key, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(key, value);
    else url.searchParams.delete(key);
  }
  return url;
}

export function startFollowing() {
  addEventListener("popstate", () => void load(true));
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && !document.body.hasAttribute("aria-busy")) void load(false);
  });
  timer = setTimeout(tick, POLL_MS);
}

function tick() {
  if (latest.held.some((element) => !isBeingRead(element))) show(latest.html, false);
  if (document.hidden) return;
  if (document.body.dataset.state !== "finished") void load(false);
  else if (latest.held.length) timer = setTimeout(tick, POLL_MS);
}

/** @param {boolean} isNavigation */
async function load(isNavigation) {
  clearTimeout(timer);
  asking.abort();
  const { signal } = (asking = new AbortController());
  const headers = new Headers();
  if (isNavigation) document.body.setAttribute("aria-busy", "true");
  else headers.set("If-None-Match", document.body.dataset.version ?? "");
  let html;
  try {
    const response = await fetch(location.href, { headers, signal });
    // Another program has the port now.
    if (response.status === 403) throw new Error("refused");
    html = await response.text();
  } catch {
    if (signal.aborted) return;
    document.body.removeAttribute("aria-busy");
    document.body.dataset.state = "offline";
    delete document.body.dataset.version;
    return;
  }
  const began = performance.now();
  if (html) show(html, isNavigation);
  // A page that is slow to draw is drawn less often.
  timer = setTimeout(tick, Math.max(POLL_MS, 2 * (performance.now() - began)));
}

/**
 * @param {string} html
 * @param {boolean} isNavigation
 */
function show(html, isNavigation) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  latest.held.forEach((element) => element.removeAttribute("data-held"));
  latest = { html, held: [] };
  document.title = fresh.title;
  morph(document.body, fresh.body, (element) => {
    const isHeld = !isNavigation && isBeingRead(element);
    if (isHeld) latest.held.push(element);
    return isHeld;
  });
  latest.held.forEach((element) => element.setAttribute("data-held", ""));
  document.dispatchEvent(new Event(isNavigation ? "agr:navigated" : "agr:updated"));
}
