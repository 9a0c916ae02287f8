// The night's pairings for each board, and the table that fills as matches finish.

import { $, button, el, fill } from "../dom.js";
import { attempt, get, poll, post } from "../net.js";
import { formSheet, labelled, numberIn, numberInput, ruleOptions, select, typeResult } from "../records/forms.js";
import { dayWords, standingsTable } from "../records/lists.js";

const ASK_EVERY_MS = 2000;
const SUGGESTED_PLAYERS = 24;
const USUAL_GAMES = 5;

const refresh = poll("/records/night", show, ASK_EVERY_MS);

async function planSheet(plan) {
  const choices = await attempt(get("/choices"));
  if (!choices) return;
  const names = el("textarea", { rows: 7, required: true, oninput: suggest }, plan?.entrants.map((entrant) => entrant.join(" & ")).join("\n"));
  const entrant = (line) => (choices.players.includes(line) ? [line] : line.split("&").map((name) => name.trim()));
  const entrants = () => names.value.split("\n").map((line) => line.trim()).filter(Boolean).map(entrant);
  const known = el("div", { class: "row chips" });
  function suggest() {
    const absent = choices.players.filter((name) => !entrants().flat().includes(name)).slice(0, SUGGESTED_PLAYERS);
    const add = (name) => () => ((names.value = `${names.value.trim()}${names.value.trim().endsWith("&") ? " " : "\n"}${name}`.trim()), suggest());
    fill(known, absent.map((name) => button(`+ ${name}`, add(name))));
  }
  const onchange = () => (gamesField.hidden = !format.value);
  const format = select([["", "Round-robin"], ["rotate", "Rotating partners"]], plan?.games ? "rotate" : "", { onchange, disabled: Boolean(plan) });
  const games = numberInput({ min: 1, max: 30, value: plan?.games || USUAL_GAMES, required: true });
  const gamesField = labelled("Games", games);
  const boards = numberInput({ min: 1, max: 32, value: plan?.boards ?? 1, required: true });
  const rules = select(ruleOptions(choices.rules.filter(({ name }) => name !== "three-player")), plan?.rules, { disabled: Boolean(plan) });
  onchange();
  suggest();
  const fields = [
    labelled("Who is here, one on each line. Join a fixed pair with &.", names),
    known,
    el("div", { class: "fields" }, labelled("Format", format), gamesField, labelled("Boards", boards), labelled("Rules", rules)),
    plan && el("p", { class: "muted" }, "Results and games under way stay as they are. The rest is paired again."),
  ];
  formSheet(plan ? "Who is here now?" : "Plan the night", fields, "Make the pairings", () =>
    post("/records/night", { entrants: entrants(), boards: numberIn(boards), rules: rules.value, games: format.value ? numberIn(games) : 0 }).then(refresh),
  );
}

function pairingRow(plan, { board, sides, match }) {
  const scoreOf = (players) => match.sides.find((side) => side.players.includes(players[0])).score;
  const [left, right] = sides.map((players) => el("span", {}, players.join(" & ")));
  const words = `Result of ${sides.map((players) => players.join(" & ")).join(" v ")}`;
  return el(
    "div",
    { class: "pairing" },
    el("span", { class: "muted" }, `Board ${board}`),
    left,
    match
      ? el("a", { class: "button quiet", href: `/matches/${match.id}` }, sides.map(scoreOf).join(" – "))
      : button("Result", () => typeResult({ rules: plan.rules, sides }, refresh), { "aria-label": words }),
    right,
  );
}

function sittingCard(plan, sitting, place, now) {
  const playing = sitting.flatMap(({ sides }) => sides.flat());
  const resting = plan.entrants.filter(([name]) => !playing.includes(name)).map((entrant) => entrant.join(" & "));
  const done = sitting.every(({ match }) => match);
  return el(
    "section",
    { class: now ? "card sitting now" : "card sitting" },
    el("div", { class: "row spread" }, el("h2", {}, `Game ${place + 1}`), now && el("span", { class: "tag warn" }, "Now"), done && el("span", { class: "tag good" }, "✓ Played")),
    sitting.map((pairing) => pairingRow(plan, pairing)),
    !done && resting.length > 0 && el("p", { class: "muted" }, `Sitting out: ${resting.join(", ")}`),
  );
}

function show({ plan, game, day, sittings, table }) {
  if (!plan) {
    const about = el("p", { class: "muted" }, "Enter who came, and get the pairings for each board. The table fills as matches finish.");
    return fill($("main"), el("section", { class: "card empty" }, el("h1", {}, "Tonight"), about, button("Plan the night", () => planSheet(null), { class: "primary" })));
  }
  const now = sittings.findIndex((sitting) => !sitting.every(({ match }) => match));
  const end = () =>
    formSheet("End the night?", el("p", {}, "The pairings are cleared. Every match stays in the history and the standings."), "End the night", () =>
      post("/records/night", {}, "DELETE").then(refresh),
    );
  fill(
    $("main"),
    el("header", { class: "row spread" }, el("h1", {}, dayWords(day)), el("div", { class: "row" }, button("Someone came or left", () => planSheet(plan)), button("End the night", end))),
    el(
      "div",
      { class: "columns" },
      el(
        "section",
        { class: "card stack night-table" },
        el("h2", {}, now < 0 ? "Final table" : "Table"),
        table.length ? standingsTable(table, game, { game }) : el("p", { class: "muted" }, "Name the players on a board with a camera, and its result arrives here by itself. For any other board, press Result."),
      ),
      el("div", { class: "stack" }, sittings.map((sitting, place) => sittingCard(plan, sitting, place, place === now))),
    ),
  );
}
