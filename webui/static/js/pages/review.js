// A stored match: find a shot, watch it, correct it, and see how each player did.

import { choice, corrector, verdictControls } from "../corrections.js";
import { $, button, clock, el, fill, isScorer, swatch, tint, toast } from "../dom.js";
import { attempt, get } from "../net.js";
import { isLaptop, select } from "../records/forms.js";
import { dayWords, playerLink } from "../records/lists.js";
import { correctRound, correctShot, exportSheet, findVideo, matchSheet, setDeleted, splitAfter } from "../records/menus.js";
import { figureList, shotMap } from "../records/plots.js";
import { stage } from "../records/stage.js";
import { timeline } from "../records/timeline.js";
import { callTags, callText, shotRow } from "../shots.js";
import { outcome, roundName, seatName, shotColour, shotsOf, shotWord } from "../words.js";

const KINDS = [
  ["Every shot", () => true],
  ["Invalid", (shot) => !shot.valid],
  ["Unsure", (shot) => shot.doubts.length > 0],
  ["20s", (shot) => shot.twenties.some(Boolean), "crokinole"],
  ["Takeouts", (shot) => shot.takeouts > 0, "crokinole"],
  ["Pocketing", (shot) => shot.valid && shot.pocketed.length > 0, "carrom"],
  ["Queen", (shot) => shot.pocketed.includes("queen"), "carrom"],
  ["Corrected", (shot) => shot.corrected],
];
const SPEEDS = [[1, "1×"], [0.5, "½×"], [0.25, "¼×"], [0.125, "⅛×"], [2, "2×"], [4, "4×"]];

const matchId = $("main").dataset.match;
const send = corrector(matchId, reload);
const player = stage(send, onMove);
const line = timeline(player.seek, player.playShot);
const filter = { seat: "", kind: 0 };
let [match, about, current, currentT] = [null, null, undefined, 0];

const [heading, notices, warnings] = [el("header", { class: "match-head" }), el("div", { id: "notices", class: "stack" }), el("div", { class: "stack" })];
const [call, filterRow, list] = [el("section", { class: "card call", "aria-live": "polite" }), el("div", { class: "fields" }), el("div", { class: "shot-list" })];
const statistics = el("section", { class: "columns", "aria-label": "Statistics" });
const [time, playButton] = [el("span", { class: "time" }), button("Play", player.toggle, { class: "primary play" })];
const control = (sign, words, onclick) => button(sign, onclick, { "aria-label": words, title: words });
const transport = el(
  "div",
  { class: "transport" },
  control("«", "Previous shot (←)", () => step(-1)),
  control("‹", "Back a frame (,)", () => player.stepFrames(-1)),
  playButton,
  control("›", "On a frame (.)", () => player.stepFrames(1)),
  control("»", "Next shot (→)", () => step(1)),
  time,
  select(SPEEDS, 1, { "aria-label": "Speed", onchange: ({ target }) => player.setSpeed(Number(target.value)) }),
  choice("Mute", false, ({ target }) => (player.setMuted(target.ariaPressed !== "true"), (target.ariaPressed = target.ariaPressed !== "true"))),
);
const watching = el("div", { class: "stack" }, el("section", { class: "card stack" }, player.node, line.node, transport), call);
const sidebar = el("aside", { class: "card", "aria-label": "Shots" }, el("div", { class: "stack" }, filterRow, list));
fill($("main"), heading, notices, el("div", { class: "review-grid" }, watching, sidebar), statistics);
notices.append(warnings);

const wanted = (shot) => (filter.seat === "" || shot.seat === Number(filter.seat)) && KINDS[filter.kind][1](shot);

function step(direction) {
  const shots = shotsOf(match);
  const at = shots.indexOf(current);
  const next = direction > 0 ? shots.slice(at + 1).find(wanted) : shots.slice(0, Math.max(0, at)).findLast(wanted);
  if (next) player.playShot(next);
}

function onMove(t, shot, playing) {
  currentT = t;
  line.moveTo(t);
  time.textContent = `${clock(t)}${(t % 1).toFixed(3).slice(1, 4)}`;
  const action = playing ? "Pause" : "Play";
  if (playButton.textContent !== action) playButton.textContent = action;
  if (shot === current) return;
  current = shot;
  history.replaceState(null, "", shot ? `#shot-${shot.id}` : location.pathname);
  showCall();
  markCurrent();
}

function markCurrent() {
  for (const row of list.querySelectorAll(".shot-row")) {
    row.ariaCurrent = row.dataset.key === `shot ${current?.id}`;
    const hidden = row.offsetTop < list.scrollTop + row.offsetHeight || row.offsetTop + row.offsetHeight > list.scrollTop + list.clientHeight;
    if (row.ariaCurrent === "true" && hidden) list.scrollTop = row.offsetTop - list.clientHeight / 2;
  }
}

function showCall() {
  if (!current) return fill(call, el("p", { class: "muted" }, "Choose a shot, or press Play. ← and → step by shot, and the , and . keys by frame."));
  const copy = () => navigator.clipboard.writeText(location.href).then(() => toast("The link is copied."));
  fill(
    call,
    el("div", { class: "stack" }, el("div", { class: "row" }, swatch(shotColour(match, current)), el("b", {}, seatName(match, current.seat)), callTags(match, current)), callText(current)),
    el(
      "div",
      { class: "row" },
      isScorer && [verdictControls(current, send), button("Correct…", () => (player.pause(), correctShot(match, current.id, send, reload)))],
      navigator.clipboard ? button("Copy link", copy, { class: "quiet" }) : el("a", { href: location.href }, "Link"),
    ),
  );
}

function showHeading() {
  const side = ({ id, name, colour }) => el("span", { class: "score-chip", style: tint(colour) }, el("span", { class: "who" }, name), el("b", {}, match.score[id]));
  const facts = [match.finished ? outcome(match) : "Not finished", match.rules && `${match.game}, ${match.rules.name}`, dayWords(about.started), about.source];
  fill(
    heading,
    el("h1", { class: "row" }, match.sides.length ? match.sides.map(side) : `Match ${match.id}`),
    el("p", { class: "muted" }, facts.filter(Boolean).join(" · ")),
    el(
      "div",
      { class: "row" },
      button("Undo", () => send("undo"), { disabled: !match.can_undo }),
      match.can_redo && button("Redo", () => send("redo")),
      button("Export", () => exportSheet(match, current)),
      button("Match…", () => (player.pause(), matchSheet(match, about, currentT, send, reload))),
    ),
  );
  const notice = (...content) => el("div", { class: "notice row spread" }, content);
  fill(
    warnings,
    about.deleted && notice("This match is deleted, and counts nowhere.", button("Undo the deletion", () => setDeleted(match, false, reload))),
    about.video === "moved" && notice("The recording has moved, so the shots are replayed from above.", isLaptop && button("Find it", () => findVideo(match, reload))),
    match.next_match_at != null && !about.next && shotsOf(match).length > 0 &&
      notice("Play went on after this match had ended.", button("Make that a match of its own", () => splitAfter(match, shotsOf(match).at(-1).id, reload))),
    match.warnings.length > 2
      ? el("details", { class: "notice" }, el("summary", {}, `${match.warnings.length} warnings`), match.warnings.map((words) => el("p", {}, words)))
      : match.warnings.map((words) => notice(words)),
  );
}

function showShots() {
  function row(shot) {
    const node = shotRow(match, shot, () => player.playShot(shot));
    node.firstChild.textContent = clock(shot.t);
    return node;
  }
  function roundHead(round, place) {
    const doubted = round.partial || round.doubts.length > 0;
    const parts = [
      el("span", { class: "who" }, roundName(match, place + 1)),
      doubted && el("span", { class: "tag warn" }, "? Check"),
      el("span", { class: "muted" }, round.totals.join("–")),
      el("b", {}, round.finished ? `+${round.awarded.join(" +")}` : "so far"),
    ];
    return button(parts, () => correctRound(match, round, send), { class: "round-head", "data-key": `round ${round.id}` });
  }
  fill(list, match.rounds.map((round, place) => [roundHead(round, place), round.shots.filter(wanted).map(row)]));
  if (!shotsOf(match).some(wanted)) list.append(el("p", { class: "empty muted" }, `No such ${shotWord(match)} was seen.`));
  line.show(match, about.span_s, wanted);
  markCurrent();
}

function showFilters() {
  const menu = (name, words, options) => select(options, filter[name], { "aria-label": words, onchange: ({ target }) => ((filter[name] = target.value), showShots()) });
  const kinds = KINDS.flatMap(([words, , game], place) => (game && game !== match.game ? [] : [[place, words]]));
  fill(filterRow, menu("seat", "Player", [["", "Everyone"], ...match.seats.map(({ id }) => [id, seatName(match, id)])]), menu("kind", "Kind of shot", kinds));
}

function showStatistics() {
  const card = ({ name, figures, traces }, seat) =>
    el(
      "article",
      { class: "card stack" },
      el("h2", {}, swatch(match.sides[match.seats[seat].side].colour), " ", name ? playerLink(name, { game: match.game }) : seatName(match, seat)),
      el("div", { class: "statistics" }, figureList(figures), shotMap(match, traces)),
    );
  fill(statistics, about.statistics.map(card));
}

async function reload() {
  const answers = await attempt(Promise.all([get(`/matches/${matchId}/view`), get(`/matches/${matchId}/about`)]));
  if (!answers) return;
  [match, about] = answers;
  watching.hidden = !match.mesh && !shotsOf(match).length;
  sidebar.hidden = watching.hidden && !match.rounds.length;
  showHeading();
  showFilters();
  showShots();
  showStatistics();
  player.show(match, about);
  onMove(currentT, shotsOf(match).find(({ id }) => id === current?.id) ?? null, false);
}

function followLink(hash) {
  const linked = shotsOf(match).find(({ id }) => hash === `#shot-${id}`);
  if (linked) player.showRuling(linked);
  return linked;
}

const KEYS = {
  ArrowLeft: () => step(-1),
  ArrowRight: () => step(1),
  ",": () => player.stepFrames(-1),
  ".": () => player.stepFrames(1),
  " ": player.toggle,
  r: () => current && player.playShot(current),
};

addEventListener("keydown", (event) => {
  const taken = event.target.closest(event.key === " " ? "dialog, select, button, summary, [role=button]" : "dialog, select");
  if (!KEYS[event.key] || taken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[event.key]();
});
addEventListener("hashchange", () => followLink(location.hash));

const { hash } = location;
await reload();
if (match && !followLink(hash)) player.seek(about.span_s[0]);
