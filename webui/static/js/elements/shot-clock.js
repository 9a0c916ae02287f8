// Counts down from `data-left` seconds.

const EVERY_MS = 250;

class ShotClock extends HTMLElement {
  static observedAttributes = ["data-left"];

  attributeChangedCallback() {
    this.deadlineMs = performance.now() + 1000 * this.dataset.left;
  }

  connectedCallback() {
    const tick = () => {
      const left = Math.ceil((this.deadlineMs - performance.now()) / 1000);
      this.textContent = left > 0 ? `${left} s` : "Time";
      this.classList.toggle("late", left <= 0);
      if (this.isConnected) setTimeout(tick, EVERY_MS);
    };
    tick();
  }
}

customElements.define("shot-clock", ShotClock);
