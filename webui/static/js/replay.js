// A shot again in slow motion, and the enlarged picture of a close call.

import { button, el, fill, svg } from "./dom.js";
import { reading, sceneAt, topDown } from "./drawing.js";
import { boxRound, circle, pictureLens } from "./lens.js";
import { outerMm, shape } from "./print.js";
import { discLabel, gapWords } from "./words.js";

const SPEEDS = [
  ["⅛×", 1 / 8],
  ["¼×", 1 / 4],
  ["1×", 1],
];
const LEAD_IN_S = 0.15;
const HOLD_S = 0.05; // past the moment of rest, so that the ruling is the last thing shown
const CLOSE_UP_MM = 34;

/** The part of a picture that shows the board. */
export const boardBox = (match, mesh) =>
  match.game === "carrom"
    ? boxRound(mesh, [0, 0], outerMm(match) * Math.SQRT2, 4)
    : boxRound(mesh, [0, 0], outerMm(match) * 1.05);

/** An SVG image that fills the camera's picture, whatever size it was kept at. */
export const wholePicture = ([width, height], href) =>
  svg("image", { width, height, href, preserveAspectRatio: "none" });

/** A disc enlarged from the picture at `href`, with its bottom edge and the lines as measured. */
export function closeUp(match, mesh, href, disc) {
  const foot = shape("foot", circle(pictureLens(mesh), disc.at_mm, match.board.disc_radius_mm));
  const lines = reading(match, mesh, {});
  lines.append(foot);
  const box = boxRound(mesh, disc.at_mm, CLOSE_UP_MM);
  return el(
    "figure",
    { class: "close-up" },
    svg(
      "svg",
      { viewBox: box, preserveAspectRatio: "xMidYMid slice", role: "img", "aria-label": "The disc, enlarged" },
      wholePicture(mesh.size_px, href),
      lines,
    ),
    el("figcaption", {}, el("b", {}, discLabel(match, disc)), disc.gap_mm != null && el("p", {}, gapWords(disc))),
  );
}

/**
 * Plays a shot from above, and beside that in the camera's `frames` ([{t, href}], which may be empty).
 * Gives its `node`, and `show(match, shot, taps)` to call again after a correction.
 */
export function replayPlayer(frames, firstShot) {
  const [startT, endT] = [firstShot.t - LEAD_IN_S, firstShot.rest_t + HOLD_S];
  const [picture, drawing] = [el("div", { class: "picture", hidden: !frames.length }), el("div", {})];
  const slider = el("input", {
    type: "range",
    min: startT,
    max: endT,
    step: "any",
    "aria-label": "Time",
    oninput: () => holdAt(slider.valueAsNumber),
  });
  const play = button("Play", () => (playing ? stop() : start()), { class: "play" });
  const speeds = SPEEDS.map(([label, rate]) => button(label, () => start(rate), { "aria-label": `Speed ${label}` }));
  const node = el(
    "div",
    { class: "replay" },
    el("div", { class: "views" }, picture, drawing),
    firstShot.observed && el("div", { class: "row" }, play, slider, speeds),
  );
  const overlay = svg("g");
  let [shown, image, playing, speed] = [null, null, 0, 1 / 4];

  function draw() {
    const { match, shot, taps } = shown;
    const t = slider.valueAsNumber;
    const atRest = !shot.observed || t >= shot.rest_t;
    fill(drawing, topDown({ ...match, now: { seat: shot.seat } }, sceneAt(shot, t), atRest ? taps : {}));
    if (!frames.length) return;
    const frame = atRest ? frames.at(-1) : (frames.findLast((each) => each.t <= t) ?? frames[0]);
    if (image.getAttribute("href") !== frame.href) image.setAttribute("href", frame.href);
    fill(overlay, reading(match, shot.mesh, atRest ? sceneAt(shot, t) : { shot, t: frame.t }));
  }

  function stop() {
    cancelAnimationFrame(playing);
    [playing, play.textContent] = [0, "Play"];
  }

  function holdAt(t) {
    stop();
    slider.value = t;
    draw();
  }

  function start(rate = speed) {
    stop();
    speed = rate;
    if (slider.valueAsNumber >= firstShot.rest_t) slider.value = startT;
    speeds.forEach((control, at) => control.setAttribute("aria-pressed", SPEEDS[at][1] === speed));
    play.textContent = "Pause";
    let before = performance.now();
    const step = (now) => {
      const t = slider.valueAsNumber + (speed * Math.max(0, now - before)) / 1000;
      [slider.value, before] = [t, now];
      draw();
      if (t < endT && node.isConnected) playing = requestAnimationFrame(step);
      else stop();
    };
    playing = requestAnimationFrame(step);
  }

  function show(match, shot, taps) {
    const first = !shown;
    shown = { match, shot, taps };
    if (first && frames.length) {
      image = wholePicture(shot.mesh.size_px);
      picture.append(
        svg("svg", { viewBox: boardBox(match, shot.mesh), role: "img", "aria-label": "The replay" }, image, overlay),
      );
    }
    holdAt(endT);
    if (first && shot.observed) start();
  }

  // A hand that reaches for a disc wants the board at rest, where it can be corrected.
  drawing.addEventListener("pointerenter", () => playing && holdAt(endT));
  return { node, show };
}
