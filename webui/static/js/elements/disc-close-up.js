// The disc at `data-at`, enlarged from the picture on show, with its bottom edge and the lines as measured.

import { reading } from "../board/drawing.js";
import { boxRound, circle, pictureLens } from "../board/lens.js";
import { fill, shape, svg, wholePicture } from "../board/svg.js";

const REACH_MM = 34;

class DiscCloseUp extends HTMLElement {
  connectedCallback() {
    this.draw();
    document.addEventListener("picture-ready", this.draw);
  }

  disconnectedCallback() {
    document.removeEventListener("picture-ready", this.draw);
  }

  draw = () => {
    const source = [...document.querySelectorAll("match-player, live-picture, [data-photo]")].at(-1);
    const { board, mesh, href } = source?.still?.() ?? {};
    if (!mesh || !href) return;
    const at = JSON.parse(this.dataset.at);
    const lines = reading(board, mesh, {});
    lines.append(shape("foot", circle(pictureLens(mesh), at, board.sizes.disc_radius_mm)));
    const frame = { viewBox: boxRound(mesh, at, REACH_MM), preserveAspectRatio: "xMidYMid slice" };
    const picture = wholePicture(mesh.size_px, href);
    fill(this, svg("svg", { ...frame, role: "img", "aria-label": "The disc, enlarged" }, picture, lines));
  };
}

customElements.define("disc-close-up", DiscCloseUp);
