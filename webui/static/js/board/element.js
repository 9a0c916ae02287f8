/** An element that draws its `data-` attributes: once it is on the page, and again when the page changes them. */
export class Drawn extends HTMLElement {
  static observedAttributes = ["data-board", "data-scene", "data-fix"];
  #due = false;

  json(name) {
    return JSON.parse(this.dataset[name] ?? "null");
  }

  attributeChangedCallback() {
    if (this.#due) return;
    this.#due = true;
    // Attributes change one by one, so wait for the last.
    queueMicrotask(() => {
      this.#due = false;
      this.draw();
    });
  }
}
