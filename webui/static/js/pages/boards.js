// Every board at once, for a TV.

import { $, el, fill, isScorer } from "../dom.js";
import { topDown } from "../drawing.js";
import { poll } from "../net.js";
import { briefScore, progress, stateTag } from "../scoreboard.js";
import { verdict } from "../words.js";

const EVERY_MS = 400;

function tile(state) {
  const { match, board, trouble } = state;
  const { last: shot, now } = match;
  const call = shot && [el("b", {}, `${shot.valid ? "✓" : "✕"} ${verdict(match, shot)}`), " ", now.todo || shot.reason];
  return el(
    "a",
    { class: "tile card", href: `/boards/${board}`, "data-key": board },
    el(
      "header",
      {},
      el("h2", {}, `Board ${board}`),
      el("span", { class: "muted who" }, progress(match)),
      stateTag(state),
    ),
    briefScore(match),
    el(
      "div",
      { class: "mini" },
      match.board && topDown({ ...match, seats: [] }, { discs: now.discs, marks: now.marks }),
    ),
    el("p", { class: !trouble && shot?.valid === false ? "said invalid" : "said" }, trouble ?? call),
  );
}

function nothing(looking) {
  const choose = !looking && isScorer && el("a", { class: "button primary", href: "/cameras" }, "Choose a camera");
  return el(
    "section",
    { class: "card empty" },
    el("h1", {}, looking ? "Looking for boards…" : "No camera shows a board yet"),
    choose,
  );
}

let wasEmpty = false;
poll(
  "/boards/state",
  ({ boards, looking }) => {
    if (wasEmpty && boards.length === 1 && !looking) return location.assign(`/boards/${boards[0].board}`);
    wasEmpty = !boards.length || (wasEmpty && looking);
    const columns = Math.ceil(Math.sqrt(boards.length)) || 1;
    $("#tiles").style.setProperty("--columns", columns);
    $("#tiles").style.setProperty("--rows", Math.ceil(boards.length / columns) || 1);
    fill($("#tiles"), boards.length ? boards.map(tile) : nothing(looking));
  },
  EVERY_MS,
);
