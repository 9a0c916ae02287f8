// Every stored match, and the ways in for a new one.

import { $, button, el, fill, toast } from "../dom.js";
import { attempt, get, post } from "../net.js";
import { fileButton, filters, typeResult } from "../records/forms.js";
import { intake } from "../records/intake.js";
import { matchList } from "../records/lists.js";

const choices = await get("/choices");
const view = filters(load);
const reviews = intake(choices.rules, load);
const list = el("section", { class: "card match-list" });

async function load() {
  const answer = await attempt(get(`/records/matches?${view.query}`));
  if (!answer) return;
  const page = Number(view.query.get("page"));
  const turn = (words, to) => button(words, () => view.set("page", to));
  const none = view.query.size ? "No match fits these filters." : "No matches yet. Play one under the camera, or review a recording.";
  fill(
    list,
    answer.matches.length ? matchList(answer.matches) : el("p", { class: "empty muted" }, none),
    (page > 0 || answer.more) && el("div", { class: "row" }, page > 0 && turn("Newer", page - 1), answer.more && turn("Older", page + 1)),
  );
}

async function takeIn(files) {
  const said = [];
  for (const file of files) said.push(await post("/records/import", file).then(({ arrivals }) => arrivals, ({ message }) => `${file.name}: ${message}`));
  toast(said.flat().join(" "));
  load();
}

fill(
  $("main"),
  el(
    "header",
    { class: "row spread" },
    el("h1", {}, "Matches"),
    el(
      "div",
      { class: "row" },
      button("Review a recording", reviews.open, { class: "primary" }),
      button("Type in a result", () => typeResult({}, load)),
      fileButton("Import", takeIn, { accept: ".json" }),
    ),
  ),
  reviews.node,
  el(
    "div",
    { class: "filters" },
    view.choose("player", "Player", [["", "Everyone"], ...choices.players.toSorted().map((name) => [name, name])]),
    view.game(),
    view.days(),
    view.tick("deleted", "Deleted ones"),
  ),
  list,
);
load();
