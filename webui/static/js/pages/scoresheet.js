// A match's score sheet, to print and sign.

import { $, button, el, fill } from "../dom.js";
import { get } from "../net.js";
import { dayWords, timeWords } from "../records/lists.js";
import { capital, outcome, roundWord, shotsOf } from "../words.js";

const address = `/matches/${$("main").dataset.match}`;
const [match, about] = await Promise.all([get(`${address}/view`), get(`${address}/about`)]);

// Each column gives a round's entry for a side, and then any entry for the whole match.
const points = ["Points", (round, side) => round.awarded[side], (side) => match.score[side]];
const columns =
  match.game === "carrom"
    ? [["Coins left", (round, side) => round.coins_left[side]], ["Queen", (round, side) => round.queen === side && "✓"], points]
    : [["Total", (round, side) => round.totals[side]], ["20s", (round, side) => round.twenties[side], (side) => match.twenties[side]], points];

const cells = (make) => match.sides.map(({ id }) => columns.map((column) => make(column, id)));
const roundRow = (round, place) =>
  el(
    "tr",
    {},
    el("th", { scope: "row" }, place + 1, round.partial ? " (partial)" : !round.finished && " (unfinished)"),
    cells(([, entry], side) => el("td", {}, entry(round, side))),
  );
const unsure = shotsOf(match).filter(({ doubts }) => doubts.length).length;

fill(
  $("main"),
  el("header", { class: "row spread" }, el("h1", {}, `${capital(match.game ?? "match")} score sheet`), button("Print", () => print(), { class: "primary" })),
  el("p", { class: "muted" }, [`Match ${match.id}`, match.rules && `${match.rules.name} rules`, `${dayWords(about.started)}, ${timeWords(about.started)}`, about.source].filter(Boolean).join(" · ")),
  el(
    "div",
    { class: "scrolls" },
    el(
      "table",
      {},
      el(
        "thead",
        {},
        el("tr", {}, el("th", { rowspan: 2 }, capital(roundWord(match))), match.sides.map(({ name }) => el("th", { colspan: columns.length, class: "name" }, name))),
        el("tr", {}, cells(([words]) => el("th", {}, words))),
      ),
      el("tbody", {}, match.rounds.map(roundRow)),
      el("tfoot", {}, el("tr", {}, el("th", { scope: "row" }, "Match"), cells(([, , whole], side) => el("td", {}, whole?.(side))))),
    ),
  ),
  el("h2", {}, match.finished ? `${outcome(match)}, ${match.score.join("–")}` : "Not finished"),
  unsure > 0 && el("p", {}, `Unsure calls that nobody has checked: ${unsure}`),
  el("div", { class: "signatures" }, match.sides.map(({ name }) => el("p", { class: "muted" }, `Signed, ${name}`))),
);
