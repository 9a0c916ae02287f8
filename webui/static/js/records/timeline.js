// The match along a line: its rounds, and a mark for each shot.

import { clock, el, fill, tint } from "../dom.js";
import { roundName, seatName, shotColour, verdict } from "../words.js";

const starred = (shot) => shot.twenties.some(Boolean) || shot.pocketed.includes("queen");

/** A mark's shape and sign tell its kind, so that colour needn't. */
const kindOf = (shot) => (shot.doubts.length ? ["unsure", "?"] : !shot.valid ? ["invalid", "✕"] : starred(shot) ? ["scored", "★"] : ["plain", ""]);

export function timeline(onSeek, onShot) {
  const slider = el("input", { type: "range", step: "any", "aria-label": "Time", oninput: () => onSeek(slider.valueAsNumber) });
  const [rounds, marks] = [el("div", { class: "rounds" }), el("div", { class: "marks" })];

  /** `wanted` tells which shots pass the filters. */
  function show(match, [from, to], wanted) {
    [slider.min, slider.max] = [from, to];
    const share = (t) => (t - from) / (slider.max - from || 1);
    const band = ({ shots }, place) =>
      shots.length > 0 &&
      el("span", { style: { "--at": share(shots[0].t - 1), "--to": share(shots.at(-1).rest_t + 1) } }, roundName(match, place + 1));
    const mark = (shot) =>
      el(
        "span",
        {
          class: `${kindOf(shot)[0]}${wanted(shot) ? "" : " dimmed"}`,
          style: { "--at": share(shot.t), ...tint(shotColour(match, shot)) },
          title: `${clock(shot.t)} ${seatName(match, shot.seat)}: ${verdict(match, shot)}`,
          onclick: () => onShot(shot),
        },
        kindOf(shot)[1],
      );
    fill(rounds, match.rounds.map(band));
    fill(marks, match.rounds.map(({ shots }) => shots.map(mark)));
  }

  function moveTo(t) {
    slider.value = t;
    slider.setAttribute("aria-valuetext", clock(t));
  }

  // The list of shots beside it does the marks' job for the keyboard and for screen readers.
  return { node: el("div", { class: "timeline" }, el("div", { "aria-hidden": true }, rounds, marks), slider), show, moveTo };
}
