// Draws a scene from above, or over the camera's picture.
// `board` is what webui/drawings.py gives. A scene is `{discs, marks, shot, t, traces, ends, seat}`, all optional: a shot
// adds its paths and contacts, up to `t` if that is given; traces are a player's shots; ends are discs, outlined
// where they will stop; the seat is the one to play.
// With `fixUrl`, a tap on a disc or on the bare board opens the sheet that fixes it.

import { openSheet } from "../page.js";
import { circle, flatLens, line, pictureLens, polar } from "./lens.js";
import { emptyBoard, outerMm } from "./print.js";
import { pointIn, shape, svg } from "./svg.js";

const MARGIN_MM = 8;
const MOST_LETTERS = 22; // of a name on the rail
const MARK_WORDS = { "put-back": "put back", "bad-start": "bad start", start: "start here", vortex: "vortex" };

const radiusOf = ({ sizes }, colour) => (colour === "striker" ? sizes.striker_radius_mm : sizes.disc_radius_mm);

function text(lens, at, words, sizeMm, name, raised) {
  const [x, y] = lens.at(at, raised);
  return svg("text", { x, y, class: name, "font-size": sizeMm * lens.perMm }, words);
}

function drawDisc(board, lens, disc, fixUrl) {
  const radius = radiusOf(board, disc.colour);
  const crokinole = board.game === "crokinole";
  const label = crokinole ? `${disc.points ?? ""}${disc.close ? "?" : ""}` : disc.colour === "queen" && "Q";
  const fix = () => openSheet(`${fixUrl}&disc=${disc.id}`);
  const control = fixUrl && {
    tabindex: 0,
    role: "button",
    "aria-label": `${board.names[disc.colour]} ${crokinole ? `disc, ${disc.points} points` : "coin"}`,
    "data-disc": disc.id,
    onclick: fix,
    onkeydown(event) {
      if (![" ", "Enter"].includes(event.key)) return;
      event.preventDefault();
      fix();
    },
  };
  const states = [disc.colour, disc.close && "close", disc.seen === false && "unseen"].filter(Boolean).join(" ");
  return svg(
    "g",
    { class: `disc ${states}`, style: board.tints[disc.colour], ...control },
    shape("halo", circle(lens, disc.at_mm, radius + 5, true)),
    shape("face", circle(lens, disc.at_mm, radius, true)),
    shape("band", circle(lens, disc.at_mm, radius * 0.82, true)), // tells the sets apart without their colours
    label && text(lens, disc.at_mm, label, disc.close ? 13 : 16, "value", true),
  );
}

function drawMark(board, lens, { kind, at_mm: [x, y], radius_mm: radius, colour, from_mm, label }) {
  const words = label || MARK_WORDS[kind];
  const [labelX, labelY] = lens.at([x, y]);
  return svg(
    "g",
    { class: `mark ${kind}`, style: board.tints[colour] },
    from_mm && shape("move", line(lens, [from_mm, [x, y]])),
    kind === "take-off" && colour && shape("doomed", circle(lens, [x, y], radiusOf(board, colour), true)),
    shape("ring", circle(lens, [x, y], radius + 3, kind === "take-off")),
    ["take-off", "bad-start"].includes(kind) && shape("cross", cross(lens, [x, y], radius, true)),
    words &&
      svg(
        "text",
        {
          x: labelX,
          y: labelY - (radius + 17) * lens.perMm,
          class: "label",
          "font-size": (label ? 30 : 19) * lens.perMm,
        },
        words,
      ),
  );
}

function drawShot(board, lens, { observed }, t = Infinity) {
  if (!observed) return null;
  const colours = new Map([...observed.after, ...observed.before, observed.disc].map((disc) => [disc.id, disc.colour]));
  const trails = observed.paths.map(({ disc, points }) => {
    const passed = points.filter(([when]) => when <= t).map(([, x, y]) => [x, y]);
    const d = passed.length > 1 && line(lens, passed, true);
    return d && svg("g", { style: board.tints[colours.get(disc)] }, shape("casing", d), shape("trail", d));
  });
  const contacts = observed.contacts.map(({ t: when, at_mm, certainty }, order) => {
    const label = certainty === "possible" ? "?" : String(order + 1);
    return (
      at_mm &&
      when <= t &&
      svg("g", { class: "contact" }, shape("", circle(lens, at_mm, 8, true)), text(lens, at_mm, label, 11, "", true))
    );
  });
  const start = shape("origin", circle(lens, observed.disc.at_mm, radiusOf(board, observed.disc.colour), true));
  return { under: [start, trails], over: contacts };
}

const cross = (lens, [x, y], radius, raised) =>
  [45, 135]
    .map((turn) => [1, -1].map((end) => polar(end * radius, turn)).map(([dx, dy]) => [x + dx, y + dy]))
    .map((ends) => line(lens, ends, raised))
    .join("");

function drawTrace(lens, { start_mm, stop_mm, valid, scored, coin_mm }) {
  if (coin_mm) return shape(scored ? "trace scored" : "trace missed", circle(lens, coin_mm, 11));
  return [
    shape(scored ? "trace scored" : "trace start", circle(lens, start_mm, 7.5)),
    valid
      ? stop_mm && shape("trace stop", circle(lens, stop_mm, 10))
      : shape("trace invalid", cross(lens, stop_mm ?? start_mm, 13)),
  ];
}

const drawEnd = (board, lens, { colour, at_mm }) =>
  svg("g", { style: board.tints[colour] }, shape("end", circle(lens, at_mm, radiusOf(board, colour))));

function drawScene(board, lens, { discs = [], marks = [], traces = [], ends = [], shot, t }, fixUrl) {
  const played = shot && drawShot(board, lens, shot, t);
  return [
    played?.under,
    ends.map((disc) => drawEnd(board, lens, disc)),
    traces.map((trace) => drawTrace(lens, trace)),
    discs.map((disc) => drawDisc(board, lens, disc, fixUrl)),
    svg(
      "g",
      { class: "notes" },
      played?.over,
      marks.map((mark) => drawMark(board, lens, mark)),
    ),
  ];
}

/** Each player on the rail at their seat, written along it and never upside down. */
function drawSeats(board, lens, next) {
  return board.seats.map(({ id, name, bearing_deg }) => {
    const [x, y] = lens.at(polar(outerMm(board) - (board.game === "carrom" ? 24 : 31), bearing_deg));
    const turn = (Math.atan2(y, x) * 180) / Math.PI + (y > 1 ? -90 : 90);
    const label = name.length > MOST_LETTERS ? `${name.slice(0, MOST_LETTERS - 1)}…` : name;
    const transform = `translate(${x} ${y}) rotate(${turn})`;
    return svg("text", { class: id === next ? "seat next" : "seat", transform }, id === next ? `▸ ${label} ◂` : label);
  });
}

export function topDown(board, scene, fixUrl) {
  const lens = flatLens(board);
  const half = outerMm(board) + MARGIN_MM;
  const viewBox = `${-half} ${-half} ${2 * half} ${2 * half}`;
  const drawing = svg(
    "svg",
    { class: "drawing", viewBox, role: "group", "aria-label": "The board from above" },
    emptyBoard(board, lens),
    drawSeats(board, lens, scene.seat),
    drawScene(board, lens, scene, fixUrl),
  );
  if (fixUrl) {
    drawing.querySelector(".surface").classList.add("tappable");
    drawing.querySelector(".surface").addEventListener("click", (event) => {
      const { x, y } = pointIn(drawing, event);
      openSheet(`${fixUrl}&at=${JSON.stringify(lens.toMm([x, y]).map(Math.round))}`);
    });
  }
  return drawing;
}

/** The reading as an SVG group in the picture's pixels. `mesh` is the board's, or that of one of its shots. */
export function reading(board, mesh, scene, fixUrl) {
  const lens = pictureLens(mesh);
  // The camera's coordinates name a pixel's middle, and SVG's its corner.
  const transform = "translate(0.5 0.5)";
  return svg("g", { class: "reading", transform }, emptyBoard(board, lens), drawScene(board, lens, scene, fixUrl));
}

/** The scene at a moment of a shot, with the moving discs on their paths. */
export function sceneAt(shot, t) {
  const { observed } = shot;
  if (!observed || t >= observed.rest_t) return { discs: shot.discs, marks: shot.marks, shot };
  const discs = [...observed.before, observed.disc].flatMap((disc) => {
    const points = observed.paths.find((path) => path.disc === disc.id)?.points ?? [];
    const next = points.findIndex(([when]) => when > t);
    if (next < 0 && observed.exits.some((exit) => exit.disc === disc.id && exit.t <= t)) return [];
    if (!points.length || next === 0) return [disc];
    const [from, to] = next < 0 ? [points.at(-1), points.at(-1)] : [points[next - 1], points[next]];
    const share = (t - from[0]) / (to[0] - from[0] || 1);
    return [{ ...disc, at_mm: [1, 2].map((axis) => from[axis] + (to[axis] - from[axis]) * share) }];
  });
  return { discs, shot, t };
}
