// Shots as a list, and one shot as a sheet with its replay and its corrections.

import { boardTaps, corrector, shotControls } from "./corrections.js";
import { button, el, fill, isScorer, sheet, swatch } from "./dom.js";
import { attempt, get } from "./net.js";
import { closeUp, replayPlayer } from "./replay.js";
import { roundName, seatName, shotColour, shotsOf, shotWord, verdict } from "./words.js";

export const callTags = (match, shot) => [
  shot.doubts.length > 0 && el("span", { class: "tag warn" }, "? Unsure"),
  shot.corrected && el("span", { class: "tag" }, "Corrected"),
  el("span", { class: `tag ${shot.valid ? "good" : "bad"}` }, `${shot.valid ? "✓" : "✕"} ${verdict(match, shot)}`),
];

/** One line of a list of shots. */
export function shotRow(match, shot, onclick) {
  const number = match.rounds.find((round) => round.shots.includes(shot)).shots.indexOf(shot) + 1;
  const who = el("span", { class: "who" }, seatName(match, shot.seat));
  return button(
    [el("span", { class: "muted" }, number), swatch(shotColour(match, shot)), who, callTags(match, shot)],
    onclick,
    {
      class: "shot-row",
      "data-key": `shot ${shot.id}`,
    },
  );
}

/** The call in full: the reason, what to do, and why it is in doubt. */
export const callText = (shot) => [
  el("p", {}, shot.reason, shot.todo && [" ", el("b", {}, shot.todo)]),
  shot.doubts.map((doubt) => el("p", { class: "notice" }, doubt)),
];

/** The pictures that were kept of a shot, for `replayPlayer`. Only a scorer may see them. */
export async function keptFrames(matchId, shotId) {
  const kept = isScorer ? await attempt(get(`/matches/${matchId}/shots/${shotId}/replay`)) : null;
  return kept?.frames ?? [];
}

/** Open a shot's sheet. `onChange` is called after each correction. */
export async function openShot(match, shotId, onChange) {
  const address = `/matches/${match.id}/shots/${shotId}`;
  const [opened, frames] = await Promise.all([attempt(get(address)), keptFrames(match.id, shotId)]);
  if (!opened) return;
  const player = replayPlayer(frames, opened);
  const [call, closeUps, controls] = [
    el("div", { class: "stack" }),
    el("div", { class: "row" }),
    el("div", { class: "groups" }),
  ];
  const round = match.rounds.findIndex(({ shots }) => shots.some(({ id }) => id === shotId));
  const number = match.rounds[round].shots.findIndex(({ id }) => id === shotId) + 1;
  const dialog = sheet(
    `${roundName(match, round + 1)}, ${shotWord(match)} ${number}`,
    call,
    player.node,
    closeUps,
    controls,
  );
  dialog.classList.add("wide");

  const send = corrector(match.id, async () => {
    onChange();
    const changed = await attempt(get(`/matches/${match.id}/view`));
    const shot = changed && shotsOf(changed).some(({ id }) => id === shotId) && (await attempt(get(address)));
    if (shot) show(changed, shot);
    else dialog.close();
  });

  function show(current, shot) {
    const enlarge = frames.length ? (disc) => closeUp(current, shot.mesh, frames.at(-1).href, disc) : null;
    const report = el("a", { class: "button", href: `${address}/report`, download: true }, "Save as a wrong call");
    fill(
      call,
      el("div", { class: "row" }, el("b", {}, seatName(current, shot.seat)), callTags(current, shot)),
      callText(shot),
    );
    fill(closeUps, enlarge && shot.discs.filter((disc) => disc.close).map(enlarge));
    fill(
      controls,
      isScorer && shotControls(current, shot, send),
      frames.length > 0 && el("div", { class: "group" }, el("h3", {}, "Report"), el("div", { class: "row" }, report)),
    );
    player.show(current, shot, isScorer ? boardTaps(current, shot.id, send, enlarge) : {});
  }
  show(match, opened);
}
