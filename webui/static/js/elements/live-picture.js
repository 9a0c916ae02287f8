// A camera's picture, fetched from `data-url` one JPEG at a time, with the reading drawn over it.

import { reading } from "../board/drawing.js";
import { Drawn } from "../board/element.js";
import { boardBox } from "../board/print.js";
import { fill, svg } from "../board/svg.js";
import { pause } from "../server.js";

const EVERY_MS = 90; // a little faster than previews are made
const STILL_AFTER = 1; // answers in a row with no new picture, which mean that nothing moves
const STILL_MS = 300;
const RETRY_MS = 1000;
const TIMEOUT_MS = 4000;

class LivePicture extends Drawn {
  canvas = document.createElement("canvas");
  overlay = svg("svg", { "aria-hidden": true });
  version = "";
  misses = 0;

  async connectedCallback() {
    this.replaceChildren(this.canvas, this.overlay);
    new ResizeObserver(() => this.paint()).observe(this);
    do await pause(await this.fetchOne().catch(() => RETRY_MS));
    while (this.isConnected);
  }

  /** Gives how long to wait before asking again. */
  async fetchOne() {
    if (document.hidden) return STILL_MS;
    const everyMs = Number(this.dataset.every ?? EVERY_MS);
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(`${this.dataset.url}?version=${this.version}`, { signal });
    if (!response.ok) return RETRY_MS;
    if (response.status === 204) return ++this.misses > STILL_AFTER ? Math.max(everyMs, STILL_MS) : everyMs;
    const fresh = await createImageBitmap(await response.blob());
    this.bitmap?.close();
    [this.bitmap, this.version, this.misses] = [fresh, response.headers.get("Picture-Version"), 0];
    this.paint();
    return everyMs;
  }

  draw() {
    this.board = this.json("board");
    const mesh = this.board?.mesh;
    const viewBox = mesh && boardBox(this.board, mesh);
    this.box = viewBox?.split(" ").map(Number);
    if (mesh) this.overlay.setAttribute("viewBox", viewBox);
    fill(this.overlay, mesh && reading(this.board, mesh, this.json("scene") ?? {}));
    this.paint();
  }

  /** The canvas is the whole pane, and the picture is placed in it just as the overlay's viewBox is. */
  paint() {
    const { bitmap, canvas } = this;
    if (!bitmap) return;
    const [width, height] = [this.clientWidth, this.clientHeight].map((px) => Math.round(px * devicePixelRatio));
    const whole = this.board?.mesh?.size_px ?? [bitmap.width, bitmap.height];
    const [left, top, across, down] = this.box ?? [0, 0, ...whole];
    const scale = Math.min(width / across, height / down);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const corner = [width / 2 - (left + across / 2) * scale, height / 2 - (top + down / 2) * scale];
    const pen = canvas.getContext("2d");
    pen.clearRect(0, 0, width, height);
    pen.drawImage(bitmap, ...corner, whole[0] * scale, whole[1] * scale);
  }

  still() {
    return { board: this.board, mesh: this.board?.mesh, href: this.bitmap && `${this.dataset.url}?at=${this.version}` };
  }
}

customElements.define("live-picture", LivePicture);
