// Draws a scene from above, or over the camera's picture.
// A scene is `{discs, marks, shot, t}`, all optional: a shot adds its paths and contacts, up to `t` if that is given.

import { svg, tint } from "./dom.js";
import { circle, flatLens, line, pictureLens, polar } from "./lens.js";
import { emptyBoard, outerMm, shape } from "./print.js";
import { colourOf, discLabel } from "./words.js";

const MARGIN_MM = 8;
const MARK_WORDS = { "put-back": "put back", "bad-start": "bad start", start: "start here", vortex: "vortex" };

const radiusOf = ({ board }, colour) => (colour === "striker" ? board.striker_radius_mm : board.disc_radius_mm);

function text(lens, at, words, sizeMm, name, raised) {
  const [x, y] = lens.at(at, raised);
  return svg("text", { x, y, class: name, "font-size": sizeMm * lens.perMm }, words);
}

function drawDisc(match, lens, disc, onDisc) {
  const radius = radiusOf(match, disc.colour);
  const label = disc.close
    ? `${disc.points}?`
    : match.game === "crokinole"
      ? disc.points
      : disc.colour === "queen"
        ? "Q"
        : null;
  const control = onDisc && {
    tabindex: 0,
    role: "button",
    "aria-label": discLabel(match, disc),
    "data-key": `disc ${disc.id}`,
    onclick: () => onDisc(disc),
    onkeydown(event) {
      if (![" ", "Enter"].includes(event.key)) return;
      event.preventDefault();
      onDisc(disc);
    },
  };
  const states = [disc.colour, disc.close && "close", disc.seen === false && "unseen"].filter(Boolean).join(" ");
  return svg(
    "g",
    { class: `disc ${states}`, style: tint(colourOf(match, disc.colour)), ...control },
    shape("halo", circle(lens, disc.at_mm, radius + 5, true)),
    shape("face", circle(lens, disc.at_mm, radius, true)),
    shape("band", circle(lens, disc.at_mm, radius * 0.82, true)), // tells the sets apart without their colours
    label != null && text(lens, disc.at_mm, String(label), disc.close ? 13 : 16, "value", true),
  );
}

function drawMark(match, lens, { kind, at_mm: [x, y], radius_mm: radius, colour, from_mm }) {
  const cross = [45, 135].map((turn) =>
    line(
      lens,
      [1, -1].map((end) => polar(end * radius, turn)).map(([dx, dy]) => [x + dx, y + dy]),
      true,
    ),
  );
  const [labelX, labelY] = lens.at([x, y]);
  return svg(
    "g",
    { class: `mark ${kind}`, style: colour && tint(colourOf(match, colour)) },
    from_mm && shape("move", line(lens, [from_mm, [x, y]])),
    kind === "take-off" && colour && shape("doomed", circle(lens, [x, y], radiusOf(match, colour), true)),
    shape("ring", circle(lens, [x, y], radius + 3, kind === "take-off")),
    ["take-off", "bad-start"].includes(kind) && shape("cross", cross.join("")),
    MARK_WORDS[kind] &&
      svg(
        "text",
        { x: labelX, y: labelY - (radius + 17) * lens.perMm, class: "label", "font-size": 19 * lens.perMm },
        MARK_WORDS[kind],
      ),
  );
}

function drawShot(match, lens, { observed }, t = Infinity) {
  if (!observed) return null;
  const colours = new Map([...observed.after, ...observed.before, observed.disc].map((disc) => [disc.id, disc.colour]));
  const trails = observed.paths.map(({ disc, points }) => {
    const passed = points.filter(([when]) => when <= t).map(([, x, y]) => [x, y]);
    const d = passed.length > 1 && line(lens, passed, true);
    return d && svg("g", { style: tint(colourOf(match, colours.get(disc))) }, shape("casing", d), shape("trail", d));
  });
  const contacts = observed.contacts.map(({ t: when, at_mm, certainty }, order) => {
    const label = certainty === "possible" ? "?" : String(order + 1);
    return (
      at_mm &&
      when <= t &&
      svg("g", { class: "contact" }, shape("", circle(lens, at_mm, 8, true)), text(lens, at_mm, label, 11, "", true))
    );
  });
  const start = shape("origin", circle(lens, observed.disc.at_mm, radiusOf(match, observed.disc.colour), true));
  return { under: [start, trails], over: contacts };
}

function drawScene(match, lens, { discs = [], marks = [], shot, t }, onDisc) {
  const played = shot && drawShot(match, lens, shot, t);
  return [
    played?.under,
    discs.map((disc) => drawDisc(match, lens, disc, onDisc)),
    svg(
      "g",
      { class: "notes" },
      played?.over,
      marks.map((mark) => drawMark(match, lens, mark)),
    ),
  ];
}

/** Each named player on the rail at their seat, written along it and never upside down. */
function drawSeats(match, lens) {
  return (match.seats ?? [])
    .filter((seat) => seat.bearing_deg != null)
    .map((seat) => {
      const [x, y] = lens.at(polar(outerMm(match) - (match.game === "carrom" ? 24 : 31), seat.bearing_deg));
      const turn = (Math.atan2(y, x) * 180) / Math.PI + (y > 1 ? -90 : 90);
      const name = seat.name || match.sides[seat.side]?.name || "";
      const label = name.length > 16 ? `${name.slice(0, 15)}…` : name;
      const next = seat.id === match.now.seat;
      return svg(
        "text",
        { class: next ? "seat next" : "seat", transform: `translate(${x} ${y}) rotate(${turn})` },
        next ? `▸ ${label} ◂` : label,
      );
    });
}

/** The board from above. `onDisc(disc)` and `onSpot([x, y])` make its discs and its bare surface tappable. */
export function topDown(match, scene, { onDisc, onSpot } = {}) {
  const lens = flatLens(match);
  const half = outerMm(match) + MARGIN_MM;
  const board = emptyBoard(match, lens);
  const drawing = svg(
    "svg",
    {
      class: "drawing",
      viewBox: `${-half} ${-half} ${2 * half} ${2 * half}`,
      role: "group",
      "aria-label": "The board from above",
    },
    board,
    drawSeats(match, lens),
    drawScene(match, lens, scene, onDisc),
  );
  if (onSpot) {
    board.querySelector(".surface").classList.add("tappable");
    board.querySelector(".surface").addEventListener("click", ({ clientX, clientY }) => {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(drawing.getScreenCTM().inverse());
      onSpot(lens.toMm([x, y]));
    });
  }
  return drawing;
}

/** The reading as an SVG group in the picture's pixels. `mesh` is the match's, or that of one of its shots. */
export function reading(match, mesh, scene, { onDisc } = {}) {
  const lens = pictureLens(mesh);
  // The camera's coordinates name a pixel's middle, and SVG's its corner.
  return svg(
    "g",
    { class: "reading", transform: "translate(0.5 0.5)" },
    emptyBoard(match, lens),
    drawScene(match, lens, scene, onDisc),
  );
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
