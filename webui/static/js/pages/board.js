// One live board: the score, the last call, the picture beside the drawing, and the scorer's controls.

import { call } from "../caller.js";
import { boardTaps, correctionSheet, corrector, nowControls, roundCard, verdictControls } from "../corrections.js";
import { $, button, clock, el, fill, isScorer } from "../dom.js";
import { topDown } from "../drawing.js";
import { fitByHand, openMenu } from "../menu.js";
import { askForCode, attempt, poll, post } from "../net.js";
import { livePicture } from "../picture.js";
import { closeUp } from "../replay.js";
import { progress, sidePanel, stateTag } from "../scoreboard.js";
import { openSetup } from "../setup.js";
import { openShot, shotRow } from "../shots.js";
import { outcome, roundName, seatName, shotsOf, shotWord, verdict } from "../words.js";

const CLOCK_EVERY_MS = 250;
const SEEING = ["ready", "shot", "blocked"];
const MOST_UNSURE_SHOWN = 4;

const number = Number($("main").dataset.board);
const picture = isScorer ? livePicture($("#camera"), number) : null;
const [stateNode, clockNode] = [el("div"), el("div", { class: "clock", role: "timer" })];
let state, heardMs, send, checkedRound;

const ask = async (what, fields) => (await attempt(post(`/boards/${number}/${what}`, fields))) && refresh();
const actions = {
  setUp: () => openSetup(state.match, refresh, { href: picture.still(), board: number }),
  newMatch: (same_players) => ask("new-match", { same_players }),
  fit: () => fitByHand(number, picture.still()),
};
const open = (shot) => () => openShot(state.match, shot.id, refresh);

function drawScoreboard({ match }) {
  const panels = match.sides.map((side) => sidePanel(match, side, isScorer && send));
  const middle = el(
    "div",
    { class: "middle" },
    el(
      "small",
      { class: "muted" },
      `Board ${number}`,
      match.rules && ` · ${match.rules.name}`,
      match.rules?.target > 1 && ` · to ${match.rules.target}`,
    ),
    el("h1", {}, progress(match)),
    el("div", { class: "row" }, stateNode, clockNode),
    isScorer && !match.named && button("Name the players", actions.setUp, { class: "quiet" }),
  );
  $("#scoreboard").dataset.sides = panels.length;
  fill($("#scoreboard"), panels[0], middle, panels.slice(1));
}

function drawCall({ match }) {
  const { last: shot, now } = match;
  $("#call").className = !shot ? "" : !shot.valid ? "invalid" : shot.doubts.length ? "unsure" : "valid";
  if (!shot) {
    const opening = match.game
      ? `Play when you like: the first ${shotWord(match)} starts the scoring.`
      : "Point the camera at the whole board. If it is not found, fit it by hand.";
    return fill($("#call"), el("div", { class: "words" }, el("p", {}, now.todo || opening)));
  }
  fill(
    $("#call"),
    el(
      "div",
      { class: "verdict" },
      el("b", {}, `${shot.valid ? "✓" : "✕"} ${verdict(match, shot)}`),
      el("small", { class: "who" }, seatName(match, shot.seat)),
    ),
    el(
      "div",
      { class: "words" },
      el("p", {}, shot.reason, " ", el("b", {}, now.todo || (now.waiting && shot.todo) || "")),
      shot.doubts.length > 0 && el("p", { class: "doubt" }, `? Unsure: ${shot.doubts[0]}`),
    ),
    el("div", { class: "row" }, button("Replay", open(shot)), isScorer && verdictControls(shot, send)),
  );
}

const sceneOf = ({ now, last, rounds }) => ({
  discs: now.discs,
  marks: now.marks,
  shot: now.discs.length || !rounds.at(-1)?.finished ? last : null,
});

function drawBoard({ match }) {
  const enlarge = (disc) => match.mesh && picture.still() && closeUp(match, match.mesh, picture.still(), disc);
  fill(
    $("#drawing"),
    match.board && topDown(match, sceneOf(match), isScorer ? boardTaps(match, null, send, enlarge) : {}),
  );
}

function drawShots({ match }) {
  const rows = (shots) => shots.map((shot) => shotRow(match, shot, open(shot))).reverse();
  const unsure = shotsOf(match).filter((shot) => shot.doubts.length);
  const rounds = match.rounds.map((round, index) => {
    const title = roundName(match, index + 1);
    const flagged = round.partial || round.doubts.length > 0;
    const card = () => correctionSheet(title, send, (mend) => roundCard(match, round, isScorer && mend));
    const heading = [
      el("h3", {}, title),
      round.finished && flagged && el("span", { class: "tag warn" }, "? Check"),
      round.totals.join(" – "),
    ];
    return [button(heading, card, { class: "round-row quiet", "data-key": title }), rows(round.shots)];
  });
  fill(
    $("#shots"),
    unsure.length > 0 &&
      el(
        "div",
        { class: "unsure-list" },
        el("h3", {}, `To check (${unsure.length})`),
        rows(unsure.slice(-MOST_UNSURE_SHOWN)),
      ),
    rounds.reverse(),
    !match.rounds.length && el("p", { class: "muted empty" }, `Each ${shotWord(match)} will be listed here.`),
    match.warnings.slice(-2).map((warning) => el("p", { class: "notice" }, warning)),
  );
}

function drawTools({ match }) {
  const unlock = async () => (await askForCode()) && location.reload();
  if (!isScorer) return fill($("#tools"), button("Keep score from here", unlock));
  const correct = () => correctionSheet("Correct the match", send, (mend) => nowControls(state.match, mend));
  fill(
    $("#tools"),
    button("Correct", match.game ? correct : actions.setUp, { class: "primary" }),
    button("Undo", () => send("undo"), { disabled: !match.can_undo }),
    button("Redo", () => send("redo"), { disabled: !match.can_redo }),
    button(match.now.paused ? "Resume" : "Pause", () => ask("pause", { paused: !match.now.paused }), {
      "data-key": "pause",
    }),
    button("More", () => openMenu(state, send, actions)),
  );
}

/** The card that ends a round or the match. It lies over the picture, and never holds up play. */
function endCard({ match }) {
  const round = match.rounds.at(-1);
  const key = `${match.id} ${round?.id}`;
  if (!match.finished && (!round?.finished || checkedRound === key)) return null;
  const checked = () => {
    checkedRound = key;
    drawVeil(state);
  };
  const next = isScorer && [
    button("Rematch", () => actions.newMatch(true), { class: "primary" }),
    button("New match", () => actions.newMatch(false)),
  ];
  return el(
    "div",
    { class: "card stack end" },
    el("h2", {}, match.finished ? outcome(match) : `${roundName(match, match.rounds.length)} is over`),
    round && roundCard(match, round, isScorer && send),
    el("div", { class: "row" }, match.finished ? next : button("That's right", checked, { class: "primary" })),
  );
}

function drawVeil({ activity, trouble, advice }) {
  const offers = {
    searching: [button("Fit the board by hand", actions.fit)],
    lost: [el("a", { class: "button", href: "/cameras" }, "Cameras")],
    ended: [button("Play it again", () => actions.newMatch(false))],
  }[activity];
  const notes = (trouble ? [trouble] : advice).slice(0, 2).map((words) => el("p", { class: "notice" }, words));
  const card = endCard(state);
  $("#camera").classList.toggle("dim", Boolean(card) || activity === "lost");
  $("#camera").classList.toggle("bare", !isScorer && !card);
  fill(
    $("#veil"),
    card,
    el("div", { class: "notes" }, notes, isScorer && offers && el("div", { class: "row" }, offers)),
  );
}

function drawClock() {
  const deadline = state?.match.now.deadline_t;
  const running = deadline != null && ["ready", "blocked"].includes(state.activity) && !state.match.now.paused;
  const left = running && deadline - state.t - (performance.now() - heardMs) / 1000;
  clockNode.textContent = !running ? "" : left > 0 ? clock(Math.ceil(left)) : "Time";
  clockNode.classList.toggle("late", running && left <= 0);
}

const refresh = poll(`/boards/${number}/state`, (fresh) => {
  const before = state;
  [state, heardMs] = [fresh, performance.now()];
  // What is redrawn under a finger loses its tap, so each part waits until it has changed.
  const changed = (part) => JSON.stringify(before && part(before)) !== JSON.stringify(part(state));
  const ofMatch = ({ match }) => [match.id, match.length];
  if (changed(ofMatch)) {
    send = corrector(state.match.id, () => refresh());
    for (const draw of [drawScoreboard, drawCall, drawBoard, drawShots, drawTools]) draw(state);
    call(before?.match, state.match);
  }
  const ofView = ({ trouble, advice, activity }) => [trouble, advice, SEEING.includes(activity) || activity];
  if (changed(ofMatch) || changed(ofView)) drawVeil(state);
  fill(stateNode, stateTag(state));
  picture?.show(state, state.activity === "shot" ? {} : sceneOf(state.match));
});
setInterval(drawClock, CLOCK_EVERY_MS);
