// The controls by which a person mends a match. Each takes `send(kind, fields)`, as `corrector` makes it.
// `shot` is a shot's id, or null for the present moment.

import { button, el, sheet, swatch, toast } from "./dom.js";
import { polar } from "./lens.js";
import { attempt, post } from "./net.js";
import { capital, colourOf, discLabel, gapWords, roundWord, seatName, setName, setsOf, shotWord } from "./words.js";

const VALUES = [0, 5, 10, 15, 20];
const POCKETABLE = ["white", "black", "queen", "striker"];

/** Sends corrections to a stored match, and calls `onDone` after each one that is accepted. */
export function corrector(matchId, onDone) {
  return async function send(kind, fields = {}) {
    if (!(await attempt(post(`/matches/${matchId}/corrections`, { kind, ...fields })))) return;
    await onDone(kind);
    if (kind === "undo") toast("Undone.");
    else
      toast(
        "Corrected.",
        button("Undo", () => send("undo")),
      );
  };
}

export const group = (title, ...controls) =>
  el(
    "div",
    { class: "group", role: "group", "aria-label": title },
    el("h3", {}, title),
    el("div", { class: "row" }, controls),
  );

export const choice = (label, chosen, onclick) => button(label, onclick, { "aria-pressed": chosen });

const setLabel = (match, colour) => [swatch(colourOf(match, colour)), setName(match, colour)];

/** A count between − and +. `step` is given -1 or 1. */
export const stepper = (what, count, step) =>
  el(
    "span",
    { class: "stepper" },
    button("−", () => step(-1), { "aria-label": `Remove ${what}`, disabled: count === 0 }),
    el("b", {}, count),
    button("+", () => step(1), { "aria-label": `Add ${what}` }),
  );

export const twenties = (side, count, shot, send) =>
  stepper(`a 20 for ${side.name}`, count ?? 0, (change) => send("add-twenty", { side: side.id, count: change, shot }));

/** A sheet that closes on its first correction. `content` is given the `send` that does so. */
export function correctionSheet(title, send, content) {
  const dialog = sheet(
    title,
    content((kind, fields) => {
      dialog.close();
      send(kind, fields);
    }),
  );
  return dialog;
}

/** What `topDown` needs to make a tap on a disc, or on the bare board, the first tap of a correction. */
export function boardTaps(match, shot, send, closeUp) {
  const onDisc = (disc) =>
    correctionSheet(discLabel(match, disc), send, (mend) => [
      closeUp?.(disc) ?? (disc.gap_mm != null && el("p", { class: "muted" }, gapWords(disc))),
      match.game === "crokinole" &&
        group(
          "Value",
          VALUES.map((points) =>
            choice(points, points === disc.points, () => mend("set-value", { disc: disc.id, points, shot })),
          ),
        ),
      group(
        "Colour",
        setsOf(match).map((colour) =>
          choice(setLabel(match, colour), colour === disc.colour, () =>
            mend("set-colour", { disc: disc.id, colour, shot }),
          ),
        ),
      ),
      button("Remove this disc", () => mend("remove-disc", { disc: disc.id, shot }), { class: "danger" }),
    ]);
  const onSpot = (at_mm) =>
    correctionSheet("Add a disc here", send, (mend) =>
      group(
        "Colour",
        setsOf(match).map((colour) => button(setLabel(match, colour), () => mend("add-disc", { colour, at_mm, shot }))),
      ),
    );
  return { onDisc, onSpot };
}

/** The emptiest place at this distance from the centre, for a disc that is added without pointing. */
function freeSpot(discs, radius) {
  const room = ([x, y]) => Math.min(...discs.map(({ at_mm }) => Math.hypot(at_mm[0] - x, at_mm[1] - y)));
  const spots = Array.from({ length: 24 }, (_, step) => polar(radius, 15 * step));
  return spots.reduce((best, spot) => (room(spot) > room(best) ? spot : best));
}

export function addDiscControls(match, discs, shot, send) {
  const add = (colour, radius) => () => send("add-disc", { colour, at_mm: freeSpot(discs, radius), shot });
  if (match.game === "carrom") {
    return group(
      "Add a coin",
      setsOf(match).map((colour) =>
        button(setLabel(match, colour), add(colour, match.board.outer_circle_radius_mm / 2)),
      ),
    );
  }
  const rings = [match.board.hole_radius_mm, ...match.board.rings_mm];
  const zones = (colour) =>
    [15, 10, 5].map((points, zone) =>
      button([swatch(colourOf(match, colour)), points], add(colour, (rings[zone] + rings[zone + 1]) / 2), {
        "aria-label": `Add a ${setName(match, colour)} disc worth ${points}`,
      }),
    );
  return group("Add a disc", setsOf(match).map(zones));
}

function addShotControls(match, title, shot, send) {
  const kinds =
    match.game === "carrom"
      ? [
          ["Nothing down", {}],
          ...POCKETABLE.map((piece) => [capital(piece), { pocketed: [piece] }]),
          ["Foul", { valid: false }],
        ]
      : [
          ["Valid", {}],
          ["Twenty", { twenty: true }],
          ["Invalid", { valid: false }],
        ];
  return group(
    title,
    kinds.map(([label, fields]) => button(label, () => send("add-shot", { shot, ...fields }))),
  );
}

const seatControls = (match, title, current, shot, send) =>
  group(
    title,
    match.seats.map(({ id }) =>
      choice(seatName(match, id), id === current, () => send("set-turn", { seat: id, shot })),
    ),
  );

/** One tap to overturn a call, and one to settle a doubt or confirm an offence that the camera suspects. */
export const verdictControls = (shot, send) => [
  shot.doubts.length > 0 && button("Confirm", () => send("set-verdict", { shot: shot.id, valid: shot.valid })),
  shot.suspected.map((offence) =>
    button(`Penalise: ${offence.replaceAll("-", " ")}`, () => send("call-foul", { shot: shot.id, offence })),
  ),
  button("Overturn", () => send("set-verdict", { shot: shot.id, valid: !shot.valid })),
];

function pocketedControls(shot, send) {
  const step = (piece) => (change) => {
    const pocketed =
      change > 0 ? [...shot.pocketed, piece] : shot.pocketed.filter((_, at) => at !== shot.pocketed.indexOf(piece));
    send("set-pocketed", { shot: shot.id, pocketed });
  };
  const count = (piece) => shot.pocketed.filter((each) => each === piece).length;
  return group(
    "Pocketed",
    POCKETABLE.map((piece) =>
      el("span", { class: "counted" }, capital(piece), stepper(`a pocketed ${piece}`, count(piece), step(piece))),
    ),
  );
}

/** Every correction to one shot. `shot` here is the whole shot, as /matches/ID/shots/SHOT gives it. */
export function shotControls(match, shot, send) {
  const { id } = shot;
  return [
    group(
      "The call",
      verdictControls(shot, send),
      button("Call a foul", () => send("call-foul", { shot: id })),
      button(`Delete the ${shotWord(match)}`, () => send("delete-shot", { shot: id }), { class: "danger" }),
    ),
    match.game === "carrom"
      ? pocketedControls(shot, send)
      : group(
          "20s",
          match.sides.map((side) =>
            el("span", { class: "counted" }, side.name, twenties(side, shot.twenties[side.id], id, send)),
          ),
        ),
    seatControls(match, "Played by", shot.seat, id, send),
    addShotControls(match, `Add a missed ${shotWord(match)} before it`, id, send),
    addDiscControls(match, shot.discs, id, send),
    group(
      "After it",
      button(`End the ${roundWord(match)}`, () => send("end-round", { shot: id })),
    ),
  ];
}

/** A form for a round's totals, counted by a person. */
export function typedRound(match, shot, send) {
  const totals = match.sides.map(() =>
    el("input", { type: "number", min: 0, max: 999, required: true, inputmode: "numeric" }),
  );
  const onsubmit = (event) => {
    event.preventDefault();
    send("typed-round", { totals: totals.map((input) => input.valueAsNumber), shot });
  };
  const fields = match.sides.map((side) => el("label", {}, side.name, totals[side.id]));
  return group("Or type the totals", el("form", { class: "totals", onsubmit }, fields, el("button", {}, "Save")));
}

/** Every correction to play as it stands. */
export function nowControls(match, send) {
  const { now } = match;
  const open = match.rounds.at(-1)?.finished === false ? match.rounds.at(-1) : null;
  return [
    addShotControls(
      match,
      `Add a missed ${shotWord(match)}${now.seat == null ? "" : ` by ${seatName(match, now.seat)}`}`,
      null,
      send,
    ),
    seatControls(match, "Whose turn", now.seat, null, send),
    addDiscControls(match, now.discs, null, send),
    open?.white != null &&
      group(
        "Playing white",
        match.sides.map((side) =>
          choice(side.name, side.id === open.white, () => send("set-white", { side: side.id })),
        ),
      ),
    open &&
      group(
        `This ${roundWord(match)}`,
        button("Call a foul", () => send("call-foul", { shot: open.shots.at(-1).id })),
        button(`End the ${roundWord(match)}`, () => send("end-round")),
      ),
    typedRound(match, null, send),
  ];
}

/** A round's totals and 20s, to check against the 20 holders. With no `send`, it only shows them. */
export function roundCard(match, round, send) {
  const crokinole = match.game === "crokinole";
  const row = (side) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, swatch(side.colour), " ", side.name),
      el(
        "td",
        {},
        !crokinole
          ? (round.coins_left[side.id] ?? "")
          : send
            ? twenties(side, round.twenties[side.id], round.shots.at(-1)?.id ?? round.id, send)
            : round.twenties[side.id],
      ),
      el("td", { class: "number" }, round.totals[side.id]),
      el("td", { class: "number awarded" }, `+${round.awarded[side.id]}`),
    );
  const doubts = [
    round.partial && `The start of this ${roundWord(match)} was not seen, so it earns nothing until it is confirmed.`,
    ...round.doubts,
  ].filter(Boolean);
  const headings = [
    ["", ""],
    [crokinole ? "20s" : "Coins left", ""],
    ["Total", "number"],
    ["Points", "number"],
  ];
  return el(
    "div",
    { class: "round-card stack" },
    el(
      "table",
      {},
      el(
        "thead",
        {},
        el(
          "tr",
          {},
          headings.map(([words, name]) => el("th", { class: name }, words)),
        ),
      ),
      el("tbody", {}, match.sides.map(row)),
    ),
    doubts.slice(0, 2).map((doubt) => el("p", { class: "notice" }, doubt)),
    send &&
      doubts.length > 0 &&
      button(`Confirm the ${roundWord(match)}`, () => send("confirm-round", { shot: round.id })),
  );
}
