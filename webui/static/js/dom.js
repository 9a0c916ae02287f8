// Builds elements. Children that are strings become text nodes, so a player's name is never read as markup.

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") for (const [key, each] of Object.entries(value ?? {})) node.style.setProperty(key, each);
    else if (name.startsWith("aria-") && value != null) node.setAttribute(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

export const el = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (label, onclick, attributes) => el("button", { type: "button", onclick, ...attributes }, label);

export const $ = (selector) => document.querySelector(selector);

export const isScorer = document.body.dataset.scorer === "true";

/** Replace a node's children. The keyboard's focus returns to the control with the same `data-key` or label. */
export function fill(node, ...children) {
  const keyOf = (control) => control.dataset.key ?? control.getAttribute("aria-label") ?? control.textContent;
  const focused = node.contains(document.activeElement) ? keyOf(document.activeElement) : null;
  node.replaceChildren(...present(children));
  if (focused === null) return;
  const controls = [...node.querySelectorAll("button, a, input, select, [tabindex]")];
  controls.find((control) => keyOf(control) === focused)?.focus({ preventScroll: true });
}

/** Open a modal sheet. Escape, its close button or a tap outside it closes it. */
export function sheet(title, ...children) {
  const close = button("✕", () => dialog.close(), { class: "quiet", "aria-label": "Close" });
  const dialog = el(
    "dialog",
    {
      "aria-label": title,
      onclose: () => dialog.remove(),
      onmousedown: (event) => event.target === dialog && dialog.close(),
    },
    el("div", { class: "stack" }, el("header", { class: "row spread" }, el("h2", {}, title), close), children),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

const TOAST_MS = 5000;

export function toast(message, ...controls) {
  const note = el("div", { class: "toast" }, el("span", {}, message), controls);
  const openSheet = [...document.querySelectorAll("dialog[open] > div")].at(-1); // it would hide the page's own place
  if (openSheet) openSheet.append(note);
  else $("#toasts").replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

/** 83.4 seconds as "1:23". */
export function clock(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

/** Black or white, whichever reads better on this "#rrggbb". */
export function inkOn(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => (parseInt(colour.slice(at, at + 2), 16) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.19 ? "#14110d" : "#ffffff";
}

/** The style that gives an element a side's colour, as `--side` and `--ink`. */
export const tint = (colour) => ({ "--side": colour, "--ink": inkOn(colour) });

export const swatch = (colour) => el("span", { class: "swatch", style: tint(colour), "aria-hidden": true });
