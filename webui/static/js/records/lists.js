// Matches and standings as lists.

import { el, swatch } from "../dom.js";

/** The clock time where the match was played, whatever this device's zone. */
const localTime = (started) => new Date(started.length > 10 ? started.slice(0, 19) : `${started}T12:00`);

export const dayWords = (started) => localTime(started).toLocaleDateString([], { dateStyle: "medium" });

export const timeWords = (started) => localTime(started).toLocaleTimeString([], { timeStyle: "short" });

export const playerLink = (name, query = "") =>
  el("a", { href: `/club/player?${new URLSearchParams({ ...Object.fromEntries(new URLSearchParams(query)), player: name })}` }, name);

/** A table whose columns after the first `wordColumns` are numbers. */
export function table(headings, rows, wordColumns = 1) {
  const cell = (tag) => (content, column) => el(tag, { class: column >= wordColumns && "number" }, content);
  const body = rows.map((row) => el("tr", {}, row.map(cell("td"))));
  return el("div", { class: "scrolls" }, el("table", {}, el("thead", {}, el("tr", {}, headings.map(cell("th")))), el("tbody", {}, body)));
}

export const short = (letters, title) => el("abbr", { title }, letters);

export function standingsTable(lines, game, query) {
  const twenties = game === "crokinole";
  const headings = ["#", "Player", short("P", "Played"), short("W", "Won"), short("D", "Drawn"), short("L", "Lost"), ...(twenties ? ["20s"] : []), "Points"];
  const row = (line) => [
    line.rank,
    line.players.map((name, place) => [place > 0 && " & ", playerLink(name, query)]),
    ...[line.played, line.won, line.drawn, line.lost, ...(twenties ? [line.twenties] : [])],
    el("b", {}, line.points),
  ];
  const node = table(headings, lines.map(row), 2);
  node.classList.add("standings-table");
  return node;
}

function matchRow(match) {
  const side = ({ name, colour, score }, id) =>
    el("span", { class: id === match.winner ? "side won" : "side" }, swatch(colour), el("span", { class: "who" }, name), el("b", {}, score));
  const tags = [
    match.unsure > 0 && el("span", { class: "tag warn" }, `${match.unsure} unsure`),
    !match.finished && el("span", { class: "tag" }, "Unfinished"),
    match.finished && match.sides.some(({ players }) => players.includes("")) && el("span", { class: "tag" }, "Unnamed"),
  ];
  return el(
    "a",
    { class: "match-row", href: `/matches/${match.id}` },
    el("span", { class: "sides" }, match.sides.map(side)),
    el("span", { class: "details muted" }, el("span", { class: "who" }, `${timeWords(match.started)} · ${match.game}, ${match.rules}`), el("span", { class: "who" }, match.source)),
    el("span", { class: "row tags" }, tags),
  );
}

/** Under a heading for each day. */
export const matchList = (matches) =>
  matches.map((match, place) => [
    match.started.slice(0, 10) !== matches[place - 1]?.started.slice(0, 10) && el("h3", {}, dayWords(match.started)),
    matchRow(match),
  ]);
