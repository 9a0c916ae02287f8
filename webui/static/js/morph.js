// Changes a part of the page into a newer rendering of it, in place. So the focus, the scroll, what has been typed
// and a button under a finger all survive. Elements are paired by their id, or else by their order.

const idOf = (node) => node.getAttribute?.("id") ?? null;

function twinOf(fresh, from) {
  if (!idOf(fresh)) return from?.nodeName === fresh.nodeName && !idOf(from) ? from : null;
  let twin = from;
  while (twin && idOf(twin) !== idOf(fresh)) twin = twin.nextSibling;
  return twin;
}

function removeUpTo(from, end) {
  for (let node = from; node !== end; ) {
    const next = node.nextSibling;
    node.remove();
    node = next;
  }
}

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.matches("dialog[open], [data-keep]")) return;
  for (const name of old.getAttributeNames())
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  if (old.localName.includes("-") && !fresh.hasChildNodes()) return; // a custom element that draws its own content
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const twin = twinOf(child, next);
    if (twin) {
      removeUpTo(next, twin);
      morph(twin, child);
      next = twin.nextSibling;
    } else old.insertBefore(child, next);
  }
  removeUpTo(next, null);
}
