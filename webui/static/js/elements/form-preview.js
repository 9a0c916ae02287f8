// Shows what the server makes of its form so far. It posts the form to `data-url`, which must change nothing.

import { send } from "../server.js";

const QUIET_MS = 150; // after the last key

class FormPreview extends HTMLElement {
  #asked = 0;
  #timer;

  connectedCallback() {
    this.form = this.closest("form");
    for (const type of ["input", "submit"])
      this.form.addEventListener(type, () => {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => this.show(), QUIET_MS);
      });
    this.show();
  }

  async show() {
    const number = ++this.#asked;
    const reply = await send(this.dataset.url, new FormData(this.form)).catch((error) => error);
    if (number < this.#asked) return;
    if (reply instanceof Error) this.textContent = reply.message;
    else this.innerHTML = reply.html;
  }
}

customElements.define("form-preview", FormPreview);
