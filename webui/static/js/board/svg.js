// Builds SVG. Children that are strings become text nodes, so a player's name is never read as markup.

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

export function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

export const shape = (name, d) => svg("path", { class: name, d });

/** An image that fills the camera's picture, whatever size it was kept at. */
export const wholePicture = ([width, height], href) =>
  svg("image", { width, height, href, preserveAspectRatio: "none" });

/** Where a pointer is, in a drawing's own units. */
export const pointIn = (drawing, { clientX, clientY }) =>
  new DOMPoint(clientX, clientY).matrixTransform(drawing.getScreenCTM().inverse());

/** Replace a node's children. The keyboard's focus returns to the disc that had it. */
export function fill(node, ...children) {
  const focused = node.contains(document.activeElement) && document.activeElement.dataset.disc;
  node.replaceChildren(...present(children));
  if (focused) node.querySelector(`[data-disc="${focused}"]`)?.focus({ preventScroll: true });
}
