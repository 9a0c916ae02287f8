// One player: their statistics over time, and their record against each opponent.

import { $, button, el, fill } from "../dom.js";
import { attempt, get, post } from "../net.js";
import { filters, formSheet, labelled, nameInput, playerList, select } from "../records/forms.js";
import { matchList, playerLink, short, table } from "../records/lists.js";
import { figureList, shotMap, trend } from "../records/plots.js";

const RECENT_MATCHES = 6;

const view = filters(load);
const name = view.query.get("player");
const [totals, cards] = [el("section", { class: "tiles" }), el("div", { class: "columns" })];

const card = (title, ...content) => el("section", { class: "card stack" }, el("h2", {}, title), content);

function overTime(days) {
  const rates = days[0].figures.flatMap(({ label, of }, place) => (of == null ? [] : [[place, label]]));
  const [plot, rate] = [el("div"), select(rates, rates[0][0], { "aria-label": "Rate", onchange: draw })];
  function draw() {
    const points = days.map(({ day, figures }) => ({ day, ...figures[rate.value] })).filter(({ of }) => of > 0);
    fill(plot, points.length ? trend(points) : el("p", { class: "empty muted" }, "No tries yet."));
  }
  draw();
  return card("Over time", rate, plot);
}

function headToHead(opponents) {
  const row = ({ name: other, own, theirs }) => [playerLink(other, view.query), own.won, own.drawn, own.lost, `${own.points}–${theirs.points}`];
  return card("Head to head", table(["Against", short("W", "Won"), short("D", "Drawn"), short("L", "Lost"), "Points"], opponents.map(row)));
}

async function load() {
  const record = await attempt(get(`/records/player?${view.query}`));
  if (!record) return null;
  const chosen = new URLSearchParams({ ...Object.fromEntries(view.query), game: record.game });
  const recent = (await attempt(get(`/records/matches?${chosen}`)))?.matches ?? [];
  const { standing, player, days, opponents } = record;
  const counts = [["Played", "played"], ["Won", "won"], ["Drawn", "drawn"], ["Lost", "lost"], ["Points", "points"], record.game === "crokinole" && ["20s", "twenties"]];
  fill(totals, counts.filter(Boolean).map(([words, key]) => el("div", { class: "card" }, el("b", {}, standing?.[key] ?? 0), el("span", { class: "muted" }, words))));
  const all = el("a", { href: `/matches?${chosen}` }, "All their matches");
  fill(
    cards,
    el(
      "div",
      { class: "stack" },
      days.length
        ? [card("Shots", el("div", { class: "statistics" }, figureList(player.figures), shotMap(record, player.traces))), overTime(days)]
        : card("Shots", el("p", { class: "muted" }, "The camera has seen none of their shots in this span.")),
    ),
    el(
      "div",
      { class: "stack" },
      opponents.length > 0 && headToHead(opponents),
      recent.length > 0 && card("Latest matches", el("div", { class: "match-list" }, matchList(recent.slice(0, RECENT_MATCHES))), all),
    ),
  );
  return record.game;
}

async function rename() {
  const { players } = await get("/choices");
  const note = el("p", { class: "muted" }, "To merge two players, give the other's name.");
  const oninput = () => {
    const merging = input.value.trim() !== name && players.includes(input.value.trim());
    note.className = merging ? "notice" : "muted";
    if (merging) note.textContent = `All of ${name}'s matches will become ${input.value.trim()}'s. Only Undo in each match parts them again.`;
    else note.textContent = "To merge two players, give the other's name.";
  };
  const input = nameInput({ value: name, required: true, oninput });
  formSheet(`Rename ${name}`, [labelled("Name", input), note, playerList(players)], "Rename", async () => {
    await post("/records/rename", { name, new_name: input.value });
    location.assign(playerLink(input.value.trim().replace(/\s+/g, " "), view.query).href);
  });
}

const game = await load();
fill(
  $("main"),
  el("header", { class: "row spread" }, el("h1", {}, name), button("Rename or merge", () => attempt(rename()))),
  el("div", { class: "filters" }, view.game(game), view.days()),
  totals,
  cards,
);
