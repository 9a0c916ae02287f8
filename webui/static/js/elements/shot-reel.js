// Holds a <match-player> of one shot and a list of others. It shows the one that is tapped, or `data-next` in its turn.

import { refresh } from "../page.js";

const LINGER_MS = 900; // on the board at rest, before the next shot

class ShotReel extends HTMLElement {
  connectedCallback() {
    this.onclick = (event) => {
      clearTimeout(this.waiting);
      const row = event.target.closest(".shot-row");
      if (!row) return;
      event.preventDefault();
      this.show(row.href);
    };
    this.addEventListener("shot-ended", () => {
      const { next } = this.dataset;
      if (next && this.querySelector("[type=checkbox]").checked)
        this.waiting = setTimeout(() => this.show(next), LINGER_MS);
    });
  }

  async show(url) {
    history.replaceState(null, "", url);
    await refresh();
    const [list, row] = [this.querySelector(".shot-list"), this.querySelector("[aria-current=true]")];
    if (row) list.scrollTop = row.offsetTop - list.clientHeight / 2;
  }
}

customElements.define("shot-reel", ShotReel);
