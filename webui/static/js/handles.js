// Manual calibration: four handles to drag over a still picture.

import { choice } from "./corrections.js";
import { button, el, fill, svg } from "./dom.js";
import { wholePicture } from "./replay.js";
import { capital } from "./words.js";

const HINTS = {
  crokinole: "Drag each handle to where a quadrant line meets the outer circle.",
  carrom: "Drag each handle to the middle of a pocket.",
};
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SURROUND = 0.06; // of the picture's size: a pocket may lie just outside it

/**
 * `start` is `{href, size_px, game, handles_px}`; its game and handles may be null.
 * `onDone(game, points)` gets the four points, in the picture's pixels.
 */
export function handles(start, onDone) {
  const [width, height] = start.size_px;
  const reach = Math.min(width, height) * 0.3;
  const corners = [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
  ].map(([x, y]) => [width / 2 + x * reach, height / 2 + y * reach]);
  const points = (start.handles_px ?? corners).map((point) => [...point]);
  const radius = Math.max(width, height) / 36;
  const outline = svg("polygon", { class: "outline" });
  const grips = points.map((_, index) => grip(index));
  const view = [-SURROUND * width, -SURROUND * height, (1 + 2 * SURROUND) * width, (1 + 2 * SURROUND) * height];
  const canvas = svg(
    "svg",
    { class: "handles", viewBox: view.join(" ") },
    wholePicture(start.size_px, start.href),
    outline,
    grips,
  );
  const [games, hint] = [el("div", { class: "row" }), el("p", { class: "muted" })];
  let game;

  function move(index, point) {
    points[index] = point.map((value, axis) => Math.min(Math.max(value, view[axis]), view[axis] + view[axis + 2]));
    grips[index].setAttribute("transform", `translate(${points[index]})`);
    outline.setAttribute("points", points.join(" "));
  }

  function grip(index) {
    const under = ({ clientX, clientY }) =>
      new DOMPoint(clientX, clientY).matrixTransform(canvas.getScreenCTM().inverse());
    let offset; // kept through the drag, so that a finger can hold the rim and leave the cross in sight
    const node = svg(
      "g",
      {
        class: "grip",
        tabindex: 0,
        role: "button",
        "aria-label": `Handle ${index + 1}. Move it with the arrow keys.`,
        onpointerdown(event) {
          node.setPointerCapture(event.pointerId);
          offset = [points[index][0] - under(event).x, points[index][1] - under(event).y];
        },
        onpointermove(event) {
          if (node.hasPointerCapture(event.pointerId))
            move(index, [under(event).x + offset[0], under(event).y + offset[1]]);
        },
        onkeydown(event) {
          if (!ARROWS[event.key]) return;
          event.preventDefault();
          move(
            index,
            points[index].map((value, axis) => value + ARROWS[event.key][axis] * (event.shiftKey ? 10 : 1)),
          );
        },
      },
      svg("circle", { r: radius }),
      svg("path", { d: `M${-radius} 0H${radius}M0 ${-radius}V${radius}` }),
    );
    return node;
  }

  function choose(chosen) {
    game = chosen;
    hint.textContent = `${HINTS[game]} Near is enough.`;
    fill(
      games,
      Object.keys(HINTS).map((each) => choice(capital(each), each === game, () => choose(each))),
    );
  }

  points.forEach((point, index) => move(index, point));
  choose(start.game ?? "crokinole");
  const done = button("Use this fit", () => onDone(game, points), { class: "primary" });
  return el("div", { class: "stack" }, hint, canvas, el("div", { class: "row spread" }, games, done));
}
