// Opening and uploading recordings, and the list of their reviews.

import { button, el, fill, isScorer, sheet } from "../dom.js";
import { attempt, poll, post } from "../net.js";
import { fileButton, isLaptop, labelled, numberIn, numberInput, ruleOptions, select } from "./forms.js";
import { calibrate, dropJob, progressLine, showJob } from "./work.js";

const SLICE_BYTES = 8 * 2 ** 20;
const ASK_EVERY_MS = 700;
const TIME_PATTERN = "([0-9]+:){0,2}[0-9]+";

const seconds = ({ value }) => (value ? value.split(":").reduce((sum, part) => sum * 60 + Number(part), 0) : null);

/** `onReviewed` is called when a review has stored its matches. Gives the list's `node`, and `open()` for the sheet. */
export function intake(ruleSets, onReviewed) {
  const [uploads, reviews] = [el("div"), el("div")];
  const rows = new Map(); // kept from one answer to the next, so that a Cancel button stays under the finger
  let refresh = isScorer ? watch() : null;

  function watch() {
    return poll("/records/jobs", ({ jobs }) => show(jobs), ASK_EVERY_MS);
  }

  function show(jobs) {
    for (const [id, row] of rows) if (!jobs.some((job) => job.id === id)) row.node.remove(), rows.delete(id);
    for (const job of jobs) {
      if (!rows.has(job.id)) {
        rows.set(job.id, progressLine(job.label, () => dropJob(job.id).then(refresh)));
        reviews.append(rows.get(job.id).node);
      }
      const row = rows.get(job.id);
      if (!job.ended) showJob(row, job);
      else if (!row.ended) (row.ended = true), fill(row.node, outcome(job)), job.state === "done" && onReviewed();
    }
  }

  function outcome({ id, label, state, result }) {
    const done = state === "done";
    const link = (match) => el("a", { class: "button primary", href: `/matches/${match}` }, result.match_ids.length > 1 ? `Match ${match}` : "Open the match");
    return [
      el("span", { class: "who" }, label),
      el("span", { class: `tag ${done ? "good" : "bad"}` }, done ? "✓ Reviewed" : "✕ Not reviewed"),
      el("span", { class: "row" }, done && result.match_ids.map(link), state === "no-board" && button("Mark the board by hand", () => calibrate(id, null, refresh))),
      button("✕", () => dropJob(id).then(refresh), { class: "quiet", "aria-label": `Dismiss ${label}` }),
      (done ? result.advice : [result]).map((words) => el("p", { class: "notice" }, words)),
    ];
  }

  async function upload(file, options) {
    let cancelled = false;
    const { id } = await post("/records/uploads", { size: file.size });
    const address = `/records/uploads/${id}`;
    const line = progressLine(file.name, () => (cancelled = true));
    const abandon = () => fetch(address, { method: "DELETE", keepalive: true }).catch(() => {});
    uploads.append(line.node);
    addEventListener("pagehide", abandon);
    try {
      for (let at = 0; at < file.size && !cancelled; at += SLICE_BYTES) {
        line.show(at / file.size, "Uploading");
        await post(`${address}/${at}`, file.slice(at, at + SLICE_BYTES), "PUT");
      }
      await (cancelled ? abandon() : post(address, { name: file.name, options }));
    } catch (error) {
      abandon();
      throw error;
    } finally {
      line.node.remove();
      removeEventListener("pagehide", abandon);
    }
  }

  function open() {
    const fromThePlay = ["", "From the play"];
    const rules = select([["", "As usual"], ...ruleOptions(ruleSets)]);
    const players = select([fromThePlay, ...[2, 3, 4].map((count) => [count, count])]);
    const discs = numberInput({ min: 1, max: 24, placeholder: fromThePlay[1] });
    const [from, to] = ["0:00", "The end"].map((placeholder) => el("input", { placeholder, pattern: TIME_PATTERN, title: "A time, as 1:30" }));
    const path = el("input", { placeholder: "File or folder path" });
    const options = () => ({ rules: rules.value || null, players: numberIn(players), discs: numberIn(discs), from_s: seconds(from) ?? 0, to_s: seconds(to) });
    const started = () => (refresh ??= watch())();
    async function onFiles(files) {
      if (!form.reportValidity()) return;
      dialog.close();
      for (const file of files) await attempt(upload(file, options()).then(started));
    }
    async function onsubmit(event) {
      event.preventDefault();
      if (await attempt(post("/records/open", { path: path.value, options: options() }))) dialog.close(), started();
    }
    const more = [labelled("From", from), labelled("To", to), labelled("Players", players), labelled("Discs a side", discs), labelled("Rules", rules)];
    const form = el(
      "form",
      { class: "stack", onsubmit },
      el("details", {}, el("summary", {}, "Rules, players, or only a part"), el("div", { class: "fields" }, more)),
      fileButton("Choose videos", onFiles, { class: "primary" }),
      isLaptop && el("div", { class: "totals" }, labelled("Or read it where it is, with no copy", path), el("button", {}, "Review")),
    );
    const dialog = sheet("Review a recording", form);
  }

  return { node: el("section", { class: "card works", "aria-label": "Reviews" }, reviews, uploads), open };
}
