// The club's table over a span of dates.

import { $, el, fill } from "../dom.js";
import { attempt, get } from "../net.js";
import { filters } from "../records/forms.js";
import { standingsTable } from "../records/lists.js";

const view = filters(load);
const [card, csv] = [el("section", { class: "card stack" }), el("a", { class: "button" }, "Export as CSV")];

async function load() {
  const answer = await attempt(get(`/records/standings?${view.query}`));
  if (!answer) return null;
  csv.href = `/records/standings.csv?${view.query}`;
  fill(
    card,
    answer.table.length
      ? [standingsTable(answer.table, answer.game, view.query), el("p", { class: "muted" }, "By points, then 20s, then head to head. Choose a player for their statistics.")]
      : el("p", { class: "empty muted" }, "A match enters the standings once it is finished and its players are named."),
  );
  return answer.game;
}

const game = await load();
fill(
  $("main"),
  el("header", { class: "row spread" }, el("h1", {}, "Standings"), csv),
  el("div", { class: "filters" }, view.game(game), view.days(), view.tick("pairs", "Pairs together")),
  card,
);
