// Makes the page look like a newer one by changing only what differs, so that scroll positions,
// focus and open folds survive.

/** Attributes that the reader or a script sets, which the server knows nothing of. */
const OURS = new Set(["style", "data-held"]);

/**
 * @param {Element} old
 * @param {Element} fresh Its nodes may be moved into `old`.
 * @param {(element: Element) => boolean} isHeld Whether to leave an element as it is.
 */
export function morph(old, fresh, isHeld) {
  if (isHeld(old) || old.isEqualNode(fresh)) return;
  copyAttributes(old, fresh);
  const freshChildren = Array.from(fresh.childNodes);
  const freshIds = new Set(freshChildren.map(idOf));
  const oldById = new Map(Array.from(old.childNodes, (node) => [idOf(node), node]));
  let next = old.firstChild;
  for (const child of freshChildren) {
    // Moving an element would lose its focus and scroll, so whatever precedes it goes instead.
    const twin = idOf(child) ? oldById.get(idOf(child)) : undefined;
    const isAhead = twin?.parentNode === old && next?.compareDocumentPosition(twin) === Node.DOCUMENT_POSITION_FOLLOWING;
    while (next && next !== twin && (isAhead || (idOf(next) && !freshIds.has(idOf(next))))) {
      next = removeAndStep(next);
    }
    if (next?.nodeName === child.nodeName && idOf(next) === idOf(child)) {
      if (next instanceof Element && child instanceof Element) morph(next, child, isHeld);
      else if (next.nodeValue !== child.nodeValue) next.nodeValue = child.nodeValue;
      next = next.nextSibling;
    } else {
      old.insertBefore(child, next);
    }
  }
  while (next) next = removeAndStep(next);
}

/** @param {Node} node */
function idOf(node) {
  return node instanceof Element ? node.id : "";
}

/** @param {ChildNode} node */
function removeAndStep(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function copyAttributes(old, fresh) {
  const isOurs = (/** @type {string} */ name) => OURS.has(name) || (name === "open" && old instanceof HTMLDetailsElement);
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !isOurs(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value && !isOurs(name)) old.setAttribute(name, value);
  }
}
