// The score of a live board: in full for its own page, and in brief for the overview and the overlay.

import { twenties } from "./corrections.js";
import { el, tint } from "./dom.js";
import { capital, outcome, roundName, seatName } from "./words.js";

const STATES = {
  searching: ["warn", "◌ Looking for the board"],
  ready: ["good", "● Ready"],
  shot: ["", "➜ Shot in play"],
  waiting: ["warn", "◆ Waiting for the ruling"],
  blocked: ["warn", "▲ View blocked"],
  lost: ["bad", "✕ Camera lost"],
  ended: ["", "■ Recording over"],
  paused: ["warn", "❚❚ Paused"],
};
const WAITING_FOR = { "take-off": "◆ Waiting: take off", "put-back": "◆ Waiting: put back" };

/** What the referee is doing, in a word or two. */
export function stateTag({ activity, match: { now } }) {
  const state = !["ready", "shot"].includes(activity)
    ? activity
    : now.paused
      ? "paused"
      : activity === "ready" && now.waiting
        ? "waiting"
        : activity;
  const [tone, words] = STATES[state];
  const wanted = state === "waiting" && now.marks.map((mark) => WAITING_FOR[mark.kind]).find(Boolean);
  return el("span", { class: `tag state ${tone}` }, wanted || words);
}

export function progress(match) {
  if (match.finished) return outcome(match);
  if (!match.rules) return "No match yet";
  const { rounds } = match.rules;
  return `${roundName(match, match.now.round)}${rounds >= match.now.round ? ` of ${rounds}` : ""}`;
}

const openRound = (match) => (match.rounds.at(-1)?.finished === false ? match.rounds.at(-1) : null);

const figure = (label, value) => el("div", { class: "figure" }, el("small", {}, label), value);

function discsLeft(match, side) {
  const left = match.now.left[side.id];
  if (left == null) return null;
  const pips = Array.from({ length: Math.min(left, 12) }, () => el("i"));
  return el("div", { class: "left" }, el("span", { class: "pips", "aria-hidden": true }, pips), `${left} left`);
}

function badges(match, side) {
  const { now } = match;
  const due = now.dues[side.id];
  const shooter = match.seats.length > match.sides.length && match.seats[now.seat]?.name;
  return [
    match.winner === side.id && "★ Winner",
    now.side === side.id && `▶ ${shooter ? seatName(match, now.seat) : "To play"}`,
    now.hammer === side.id && "Hammer",
    match.game === "carrom" && side.discs && side.name.toLowerCase() !== side.discs && capital(side.discs),
    due > 0 && `Owes ${due}`,
    now.queen === "to-cover" && now.side === side.id && "Queen to cover",
    openRound(match)?.queen === side.id && "Queen",
  ]
    .filter(Boolean)
    .map((words) => el("span", { class: "badge" }, words));
}

/** A side's panel. With `send`, its 20s can be changed. */
export function sidePanel(match, side, send) {
  const count = match.now.twenties[side.id] ?? 0;
  const total = el("b", {}, openRound(match)?.totals[side.id] ?? 0);
  const thisRound =
    match.game === "crokinole"
      ? [
          figure("This round", total),
          figure("20s", send && openRound(match) ? twenties(side, count, null, send) : el("b", {}, count)),
        ]
      : match.rules.style === "points" && figure("This board", total);
  return el(
    "div",
    { class: match.now.side === side.id ? "side turn" : "side", style: tint(side.colour) },
    el(
      "div",
      { class: "heading" },
      el("h2", { class: "who" }, side.name),
      el("div", { class: "badges" }, badges(match, side)),
    ),
    el("div", { class: "score", "aria-label": `Score ${match.score[side.id]}` }, match.score[side.id]),
    !match.finished && el("div", { class: "figures" }, thisRound, discsLeft(match, side)),
  );
}

/** One line for each side. */
export const briefScore = (match) =>
  el(
    "div",
    { class: "brief" },
    match.sides.map((side) =>
      el(
        "div",
        { style: tint(side.colour) },
        el("span", { class: "arrow" }, match.now.side === side.id ? "▶" : match.winner === side.id ? "★" : ""),
        el("span", { class: "who" }, side.name),
        !match.finished && match.game === "crokinole" && figure("20s", match.now.twenties[side.id] ?? 0),
        !match.finished && match.game === "crokinole" && figure("This round", openRound(match)?.totals[side.id] ?? 0),
        !match.finished && match.now.left.length > 0 && figure("Left", match.now.left[side.id]),
        el("b", {}, match.score[side.id]),
      ),
    ),
  );
