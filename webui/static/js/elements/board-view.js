// A board from above, or with `data-photo` the reading over that photo.

import { reading, topDown } from "../board/drawing.js";
import { Drawn } from "../board/element.js";
import { boardBox } from "../board/print.js";
import { fill, svg, wholePicture } from "../board/svg.js";

/** A numbered ring round each place that a doubt is about. */
const rings = (doubts = [], textPx) =>
  doubts.map(({ places }, index) =>
    places.map(({ px: [x, y], radius_px: r }) =>
      svg(
        "g",
        { class: "doubt-ring" },
        svg("circle", { cx: x, cy: y, r }),
        svg("text", { x: x + r, y: y - r, "font-size": textPx }, `${index + 1}`),
      ),
    ),
  );

class BoardView extends Drawn {
  draw() {
    const [board, scene, { photo, fix }] = [this.json("board"), this.json("scene") ?? {}, this.dataset];
    if (!photo) return fill(this, topDown(board, scene, fix));
    const { mesh } = board;
    const viewBox = boardBox(board, mesh);
    const doubts = rings(scene.doubts, viewBox.split(" ")[2] / 20);
    fill(this, svg("svg", { viewBox }, wholePicture(mesh.size_px, photo), reading(board, mesh, scene, fix), doubts));
  }

  still() {
    const board = this.json("board");
    return { board, mesh: board.mesh, href: this.dataset.photo };
  }
}

customElements.define("board-view", BoardView);
