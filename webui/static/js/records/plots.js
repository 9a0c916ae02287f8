// Statistics: rates as bars, a rate over time, and the map of a player's shots.

import { el, svg } from "../dom.js";
import { flatLens } from "../lens.js";
import { emptyBoard, outerMm } from "../print.js";
import { dayWords } from "./lists.js";

const TREND = { width: 440, height: 190, left: 42, right: 12, top: 10, bottom: 26 };

const percent = ({ count, of }) => (of ? `${Math.round((100 * count) / of)}%` : "–");

function figureRow(figure) {
  const rate = figure.of != null;
  return el(
    "div",
    { class: "figure" },
    el("dt", {}, figure.label),
    el("dd", {}, rate && el("span", { class: "muted" }, `${figure.count} of ${figure.of}`), el("b", {}, rate ? percent(figure) : figure.count)),
    rate && el("dd", { class: "meter", "aria-hidden": true, style: { "--share": figure.of ? figure.count / figure.of : 0 } }),
  );
}

export const figureList = (figures) => el("dl", { class: "figures" }, figures.map(figureRow));

const cross = ([x, y]) => svg("path", { class: "invalid", d: `M${x - 9} ${y - 9}l18 18m0 -18l-18 18` });
const dot = ([cx, cy], name, r) => svg("circle", { cx, cy, r, class: name });

/** Where shots started and stopped, with the player at the bottom. */
export function shotMap({ game, board }, traces) {
  const half = outerMm({ game, board }) + 8;
  const stop = ({ start_mm, stop_mm, valid, scored }) =>
    !valid ? cross(stop_mm ?? start_mm) : [scored && dot(start_mm, "scored", 8), stop_mm && dot(stop_mm, "stop", 10)];
  const key = (mark, words) => el("span", {}, svg("svg", { viewBox: "-14 -14 28 28" }, mark), words);
  return el(
    "figure",
    { class: "shot-map" },
    svg(
      "svg",
      { class: "drawing", viewBox: `${-half} ${-half} ${2 * half} ${2 * half}`, role: "img", "aria-label": `Where ${traces.length} shots started and stopped` },
      emptyBoard({ game, board }, flatLens({ game })),
      traces.map(({ start_mm }) => dot(start_mm, "start", 7)),
      traces.map(stop),
    ),
    el(
      "figcaption",
      { class: "muted" },
      key(dot([0, 0], "start", 7), "start"),
      key(dot([0, 0], "stop", 10), "stop"),
      key(dot([0, 0], "scored", 8), "scored from"),
      key(cross([0, 0]), game === "carrom" ? "foul" : "invalid"),
    ),
  );
}

/** One rate from day to day. `points` are `{day, count, of}`; a day with more tries gets a larger dot. */
export function trend(points) {
  const { width, height, left, right, top, bottom } = TREND;
  const x = (place) => left + ((place + 0.5) / points.length) * (width - left - right);
  const y = (share) => top + (1 - share) * (height - top - bottom);
  const most = Math.max(...points.map(({ of }) => of));
  const level = (share) => [
    svg("path", { class: "level", d: `M${left} ${y(share)}H${width - right}` }),
    svg("text", { x: left - 6, y: y(share) + 4, "text-anchor": "end" }, `${share * 100}%`),
  ];
  const spot = (point, place) =>
    svg(
      "circle",
      { cx: x(place), cy: y(point.count / point.of), r: 1.5 + Math.min(4, 120 / points.length) * Math.sqrt(point.of / most) },
      svg("title", {}, `${dayWords(point.day)}: ${point.count} of ${point.of}, ${percent(point)}`),
    );
  return svg(
    "svg",
    { class: "trend", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `From ${percent(points[0])} to ${percent(points.at(-1))}` },
    [0, 0.25, 0.5, 0.75, 1].map(level),
    svg("polyline", { points: points.map((point, place) => [x(place), y(point.count / point.of)]).join(" ") }),
    points.map(spot),
    svg("text", { x: left, y: height - 6 }, dayWords(points[0].day)),
    points.length > 1 && svg("text", { x: width - right, y: height - 6, "text-anchor": "end" }, dayWords(points.at(-1).day)),
  );
}
