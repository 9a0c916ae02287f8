// Shows one moment of a match: its recording or a kept replay under the reading, beside the board from above.

import { get, pause, send } from "../server.js";
import { reading, sceneAt, topDown } from "./drawing.js";
import { boardBox } from "./print.js";
import { fill, svg, wholePicture } from "./svg.js";

const ASK_EVERY_MS = 400;

export class Stage {
  source = null; // the recording, once it can play: {offset_s, rate}
  frames = []; // or else the shot's kept pictures: [{t, href}]
  ringed = []; // places to point out, in millimetres

  constructor(node) {
    [this.screen, this.above] = node.children;
    [this.video, this.overlay, this.status] = this.screen.children;
    [this.kept, this.marks] = [svg("image"), svg("g")];
    this.overlay.append(this.kept, this.marks);
  }

  /** A browser that turns down a file it should play gets a converted one. */
  async loadVideo(url, onReady, convert = "") {
    this.screen.hidden = false;
    const ask = () => send(`${url}?convert=${convert}`);
    try {
      let ready = await ask();
      for (let { job } = ready; job; ) {
        this.status.textContent = `${job.label}: ${Math.round(100 * job.share)}%`;
        await pause(ASK_EVERY_MS);
        job = await get(`/jobs/${job.id}`);
        if (job.ended && job.state !== "done") throw new Error(job.result);
        if (job.ended) [ready, job] = [await ask(), null];
      }
      this.status.textContent = "";
      this.video.onerror = () => {
        this.source = null;
        if (convert) this.status.textContent = "This browser can't play the recording.";
        else this.loadVideo(url, onReady, "1");
      };
      this.video.onloadedmetadata = () => {
        [this.source, this.video.hidden] = [ready, false];
        onReady();
      };
      this.video.src = ready.url;
    } catch ({ message }) {
      this.status.textContent = message;
    }
  }

  /** `shot` has its discs and paths, or is null before the first. */
  draw(board, shot, t, fixUrl) {
    const atRest = !shot?.observed || t >= shot.rest_t;
    const scene = shot ? sceneAt(shot, t) : {};
    const rings = this.ringed.map((at_mm) => ({ kind: "ringed", at_mm, radius_mm: 1.8 * board.sizes.disc_radius_mm }));
    scene.marks = [...(scene.marks ?? []), ...rings];
    fill(this.above, topDown(board, { ...scene, seat: shot?.seat }, atRest && shot && fixUrl));
    const mesh = shot?.mesh ?? board.mesh;
    if (!mesh) return;
    const frame = atRest ? this.frames.at(-1) : (this.frames.findLast((each) => each.t <= t) ?? this.frames[0]);
    const viewBox = frame ? boardBox(board, mesh) : `0 0 ${mesh.size_px.join(" ")}`;
    const [, , width, height] = viewBox.split(" ");
    this.overlay.setAttribute("viewBox", viewBox);
    this.screen.style.setProperty("--shape", width / height);
    if (frame && !this.kept.hasAttribute("href")) {
      this.kept = this.overlay.insertBefore(wholePicture(mesh.size_px), this.marks);
    }
    if (frame && this.kept.getAttribute("href") !== frame.href) this.kept.setAttribute("href", frame.href);
    fill(this.marks, (this.source || frame) && reading(board, mesh, atRest ? scene : { shot, t: frame?.t ?? t }));
  }

  /** The picture on show, as an address. */
  still() {
    if (!this.source) return this.frames.at(-1)?.href;
    const { videoWidth: width, videoHeight: height } = this.video;
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d").drawImage(this.video, 0, 0);
    return canvas.toDataURL("image/jpeg");
  }
}
