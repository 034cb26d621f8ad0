// The controls. Without scripts, links and forms still work, a page at a time.
import { follow, startCanvas, zoomBy } from "./canvas.js";
import { go, here, startFollowing } from "./page.js";

const TYPING_MS = 250;
const SLIDING_MS = 40;
const COPIED_MS = 1200;
/** The slider's own step is a microsecond. These move it by a hundredth of the run, or a thousandth with Shift. */
const SLIDER_KEYS = new Map([["ArrowLeft", -1], ["ArrowDown", -1], ["ArrowRight", 1], ["ArrowUp", 1]]);

let typing = 0;
let sliding = 0;
let isDragging = false;

/** @type {Record<string, (button: HTMLElement) => void>} */
const ACTIONS = {
  copy(button) {
    void navigator.clipboard.writeText(button.dataset.text ?? location.href).then(() => {
      button.style.setProperty("--said", '"Copied"');
      setTimeout(() => button.style.removeProperty("--said"), COPIED_MS);
    }, () => getSelection()?.selectAllChildren(button));
  },
  theme() {
    const isDark = (localStorage.getItem("agr-theme") ?? systemTheme()) === "dark";
    const theme = isDark ? "light" : "dark";
    if (theme === systemTheme()) localStorage.removeItem("agr-theme");
    else localStorage.setItem("agr-theme", theme);
    applyTheme();
  },
  zoom: (button) => zoomBy(Number(button.dataset.steps)),
};

function systemTheme() {
  return matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
}

function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem("agr-theme") ?? "";
}

/**
 * @param {HTMLFormElement} form
 * @param {"push" | "replace"} entry
 */
function submit(form, entry) {
  clearTimeout(typing);
  const filled = Array.from(new FormData(form), ([key, value]) => [key, String(value)]).filter(([, value]) => value);
  const url = new URL(location.href);
  url.search = new URLSearchParams(filled).toString();
  if (url.href !== location.href) go(url, entry);
}

/** @param {HTMLInputElement} slider Counts microseconds. */
function slide(slider) {
  // One question at a time, so that a long drag shows steps on its way.
  clearTimeout(sliding);
  sliding = document.body.hasAttribute("aria-busy") ? setTimeout(slide, SLIDING_MS, slider) : 0;
  if (sliding) return;
  const at = slider.value === slider.max ? undefined : `${(slider.valueAsNumber / 1e6).toFixed(6)}s`;
  const paging = { position: undefined, around: undefined, offset: undefined, before: undefined };
  go(here({ at, ...paging }), "replace");
}

/**
 * Gives the controls the values that the server sent, but for one that is in use.
 * @param {string} selector
 */
function resetControls(selector) {
  for (const control of document.querySelectorAll(selector)) {
    if (control instanceof HTMLSelectElement) {
      for (const option of control.options) option.selected = option.defaultSelected;
    } else if (control instanceof HTMLInputElement) {
      const isInUse = control.type === "range" ? isDragging || sliding : control === document.activeElement;
      if (!isInUse) control.value = control.defaultValue;
    }
  }
}

/** @param {number} step */
function chooseNextMessage(step) {
  const all = Array.from(document.querySelectorAll(".agr-message[data-message], tr[data-message]"));
  const at = all.findIndex((element) => element.matches(".agr-selected, .chosen"));
  const next = at < 0 ? all.at(step > 0 ? 0 : -1) : all[at + step];
  if (next instanceof SVGElement) return follow(next);
  next?.scrollIntoView({ block: "nearest" });
  next?.querySelector("a")?.click();
}

addEventListener("click", (event) => {
  const { target, ctrlKey, metaKey, shiftKey, altKey } = event;
  if (!(target instanceof Element) || ctrlKey || metaKey || shiftKey || altKey) return;
  const button = target.closest("[data-action]");
  if (button instanceof HTMLElement) return ACTIONS[button.dataset.action ?? ""](button);
  const row = getSelection()?.type === "Range" ? null : target.closest("tr[data-message]");
  const link = target.closest("a[href]") ?? row?.querySelector("a");
  if (link instanceof HTMLAnchorElement && link.origin === location.origin && !link.hasAttribute("download")) {
    event.preventDefault();
    go(new URL(link.href));
  }
});

addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target instanceof HTMLFormElement) submit(event.target, "push");
});

addEventListener("change", ({ target }) => {
  const isField = target instanceof HTMLSelectElement || target instanceof HTMLInputElement;
  if (isField && target.form) submit(target.form, "push");
});

addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  if (target.type === "range") {
    slide(target);
  } else if (target.type === "search") {
    clearTimeout(typing);
    typing = setTimeout(() => {
      if (target.form?.isConnected) submit(target.form, "replace");
    }, TYPING_MS);
  }
});

addEventListener("pointerdown", ({ target }) => (isDragging = target instanceof HTMLInputElement && target.type === "range"));
addEventListener("pointerup", () => (isDragging = false));

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target instanceof HTMLElement && target.matches("input:not([type=range]), select")) {
    if (key === "Escape") target.blur();
    return;
  }
  const step = SLIDER_KEYS.get(key);
  if (step && target instanceof HTMLInputElement) {
    event.preventDefault();
    target.valueAsNumber += step * Math.ceil(Number(target.max) / (event.shiftKey ? 1000 : 100));
    return slide(target);
  }
  if (key === "j" || key === "k") return chooseNextMessage(key === "j" ? 1 : -1);
  const control = document.querySelector(`[data-key="${CSS.escape(key === "=" ? "+" : key)}"]`);
  if (!(control instanceof HTMLElement)) return;
  if (key !== "Escape") event.preventDefault();
  if (control instanceof HTMLInputElement) control.focus();
  else control.click();
});

document.addEventListener("agr:navigated", () => resetControls("input, select"));
document.addEventListener("agr:updated", () => resetControls("input[type=range]"));
applyTheme();
startCanvas();
startFollowing();
