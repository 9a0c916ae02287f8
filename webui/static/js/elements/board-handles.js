// Four handles to drag over a still picture. Their places, in its pixels, are kept in the form's `handles_px`.

import { Drawn } from "../board/element.js";
import { fill, pointIn, svg, wholePicture } from "../board/svg.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SURROUND = 0.06; // of the picture's size: a pocket may lie just outside it

class BoardHandles extends Drawn {
  static observedAttributes = ["data-photo"];

  draw() {
    const [width, height] = this.json("size");
    const reach = Math.min(width, height) * 0.3;
    const corner = (turn) => [width / 2 + (turn % 3 ? reach : -reach), height / 2 + (turn > 1 ? reach : -reach)];
    this.points ??= this.json("handles") ?? [0, 1, 2, 3].map(corner);
    this.view = [-SURROUND * width, -SURROUND * height, (1 + 2 * SURROUND) * width, (1 + 2 * SURROUND) * height];
    this.outline = svg("polygon", { class: "outline" });
    this.grips = this.points.map((_, index) => this.grip(index, Math.max(width, height) / 36));
    const picture = wholePicture([width, height], this.dataset.photo);
    fill(this, svg("svg", { class: "handles", viewBox: this.view.join(" ") }, picture, this.outline, this.grips));
    for (const [index, point] of this.points.entries()) this.move(index, point);
  }

  move(index, point) {
    const { points, view } = this;
    points[index] = point.map((value, axis) => Math.min(Math.max(value, view[axis]), view[axis] + view[axis + 2]));
    this.grips[index].setAttribute("transform", `translate(${points[index]})`);
    this.outline.setAttribute("points", points.join(" "));
    this.closest("form").elements.handles_px.value = JSON.stringify(points);
  }

  grip(index, radius) {
    const under = (event) => pointIn(this.firstChild, event);
    let offset; // kept through the drag, so that a finger can hold the rim and leave the cross in sight
    const node = svg(
      "g",
      {
        class: "grip",
        tabindex: 0,
        role: "button",
        "aria-label": `Handle ${index + 1}. Move it with the arrow keys.`,
        onpointerdown: (event) => {
          node.setPointerCapture(event.pointerId);
          offset = [this.points[index][0] - under(event).x, this.points[index][1] - under(event).y];
        },
        onpointermove: (event) => {
          if (!node.hasPointerCapture(event.pointerId)) return;
          this.move(index, [under(event).x + offset[0], under(event).y + offset[1]]);
        },
        onkeydown: (event) => {
          if (!ARROWS[event.key]) return;
          event.preventDefault();
          const step = ARROWS[event.key].map((way) => way * (event.shiftKey ? 10 : 1));
          this.move(index, [this.points[index][0] + step[0], this.points[index][1] + step[1]]);
        },
      },
      svg("circle", { r: radius }),
      svg("path", { d: `M${-radius} 0H${radius}M0 ${-radius}V${radius}` }),
    );
    return node;
  }
}

customElements.define("board-handles", BoardHandles);
