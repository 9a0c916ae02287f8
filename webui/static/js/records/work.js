// Long work on the laptop: showing its progress, waiting for it, and calibrating a recording by hand.

import { button, clock, el, fill, sheet } from "../dom.js";
import { handles } from "../handles.js";
import { attempt, get, pause, post } from "../net.js";
import { labelled } from "./forms.js";

const ASK_EVERY_MS = 400;

export const dropJob = (id) => attempt(post(`/records/jobs/${id}`, {}, "DELETE"));

/** A line that shows how far some work has got. Call its `show(share, words)`; a null share is an unknown one. */
export function progressLine(label, onCancel) {
  const [bar, note] = [el("progress", { max: 1, "aria-label": label }), el("span", { class: "muted" })];
  const cancel = button("Cancel", onCancel, { class: "quiet" });
  const node = el("div", { class: "work" }, el("span", { class: "who" }, label), note, bar, cancel);
  function show(share, words) {
    if (share == null) bar.removeAttribute("value");
    else bar.value = share;
    note.textContent = share == null ? words : `${words} ${Math.round(100 * share)}%`;
  }
  return { node, show };
}

export const showJob = (line, job) => line.show(job.share, job.state === "waiting" ? "Waiting" : "Working");

/** Show a job's progress in `place` until it ends. Gives its result, or null if it is cancelled; throws if it fails. */
export async function finish(job, place) {
  let cancelled = false;
  const line = progressLine(job.label, () => ((cancelled = true), dropJob(job.id)));
  place.append(line.node);
  try {
    while (!job.ended) {
      showJob(line, job);
      await pause(ASK_EVERY_MS);
      if (cancelled) return null;
      job = await get(`/records/jobs/${job.id}`);
    }
  } finally {
    line.node.remove();
  }
  if (job.state !== "done") throw new Error(job.result);
  return job.result;
}

/** Let a person mark the board on a frame. `subject` is a match's id, or a failed review's. `onStarted` gets the new job. */
export async function calibrate(subject, t, onStarted, ...notes) {
  const address = `/records/calibration/${subject}`;
  const first = await attempt(get(t == null ? address : `${address}?t=${t}`));
  if (!first) return;
  const [canvas, time] = [el("div"), el("span")];
  const onchange = async ({ target }) => show(await attempt(get(`${address}?t=${target.value}`)));
  const slider = el("input", { type: "range", min: 0, max: Math.max(0, first.duration_s - 1), step: "any", value: first.t, onchange });
  const dialog = sheet("Mark the board", notes, canvas, first.duration_s && labelled(time, slider));
  dialog.classList.add("wide");
  function show(still) {
    if (!still) return;
    time.textContent = `The picture at ${clock(still.t)}. Choose one that shows the whole board.`;
    const onDone = async (game, points_px) => {
      const job = await attempt(post(address, { t: still.t, game, points_px }));
      if (job) dialog.close(), onStarted(job);
    };
    fill(canvas, handles(still, onDone));
  }
  show(first);
}
