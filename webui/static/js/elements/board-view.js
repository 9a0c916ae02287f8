// A board from above, or with `data-photo` the reading over that photo.

import { reading, topDown } from "../board/drawing.js";
import { Drawn } from "../board/element.js";
import { boardBox } from "../board/print.js";
import { fill, svg, wholePicture } from "../board/svg.js";

class BoardView extends Drawn {
  draw() {
    const [board, scene, { photo, fix }] = [this.json("board"), this.json("scene") ?? {}, this.dataset];
    if (!photo) return fill(this, topDown(board, scene, fix));
    const { mesh } = board;
    const viewBox = boardBox(board, mesh);
    fill(this, svg("svg", { viewBox }, wholePicture(mesh.size_px, photo), reading(board, mesh, scene, fix)));
  }

  still() {
    const board = this.json("board");
    return { board, mesh: board.mesh, href: this.dataset.photo };
  }
}

customElements.define("board-view", BoardView);
