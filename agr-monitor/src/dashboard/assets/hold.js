// A list that grows stands still for as long as somebody is reading it.

/** How long after the pointer moved a click may still be coming. */
const AIM_MS = 1000;
const SLACK_PX = 8;

let pointer = { over: /** @type {Element | null} */ (null), time: 0 };

addEventListener("pointermove", (event) => {
  if (event.target instanceof Element) pointer = { over: event.target.closest("[data-feed]"), time: performance.now() };
});

/**
 * `data-feed` marks a scrolling list, and names the edge at which it grows.
 * @param {Element} element
 */
export function isBeingRead(element) {
  if (element.localName === "main") {
    const selection = getSelection();
    return selection?.isCollapsed === false && selection.containsNode(element, true);
  }
  const edge = element.getAttribute("data-feed");
  if (!edge) return false;
  const { scrollTop, scrollHeight, clientHeight } = element;
  return (
    (edge === "top" ? scrollTop : scrollHeight - clientHeight - scrollTop) > SLACK_PX ||
    element.querySelector(":focus-visible") !== null ||
    (pointer.over === element && performance.now() - pointer.time < AIM_MS)
  );
}
