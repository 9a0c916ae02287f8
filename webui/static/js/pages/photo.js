// Scoring one photo. It belongs to no match, so its corrections live in this page alone.

import { addDiscControls, boardTaps, correctionSheet } from "../corrections.js";
import { $, button, el, fill, sheet, svg, tint } from "../dom.js";
import { reading, topDown } from "../drawing.js";
import { handles } from "../handles.js";
import { attempt, post } from "../net.js";
import { boardBox, closeUp, wholePicture } from "../replay.js";
import { colourOf, setName, setsOf } from "../words.js";

let file, photo;
let history = []; // the discs as read, and then after each correction

function pointsAt([x, y]) {
  if (photo.game === "carrom") return 0;
  const { rings_mm, disc_radius_mm, hole_radius_mm } = photo.board;
  if (Math.hypot(x, y) < hole_radius_mm) return 20;
  return 5 * rings_mm.filter((ring) => Math.hypot(x, y) + disc_radius_mm < ring).length;
}

function correct(kind, { disc: id, points, colour, at_mm }) {
  const discs = history.at(-1);
  const changed = (change) => discs.map((disc) => (disc.id === id ? { ...disc, ...change } : disc));
  const after = {
    "set-value": () => changed({ points, close: false }),
    "set-colour": () => changed({ colour }),
    "remove-disc": () => discs.filter((disc) => disc.id !== id),
    "add-disc": () => [...discs, { id: -history.length, colour, at_mm, points: pointsAt(at_mm) }],
  };
  history.push(after[kind]());
  draw();
}

function undo() {
  history.pop();
  draw();
}

function totals(discs) {
  const total = (colour) => {
    const own = discs.filter((disc) => disc.colour === colour);
    return photo.game === "carrom" ? own.length : own.reduce((sum, disc) => sum + disc.points, 0);
  };
  const panel = (colour) =>
    el(
      "div",
      { style: tint(colourOf(photo, colour)) },
      el("span", { class: "who" }, setName(photo, colour)),
      el("b", {}, total(colour)),
    );
  return el("div", { class: "brief" }, setsOf(photo).map(panel));
}

function fitByHand() {
  const use = async (game, points) =>
    (await score(`?game=${game}&handles_px=${JSON.stringify(points)}`)) && dialog.close();
  const dialog = sheet("Fit the board by hand", handles(photo, use));
  dialog.classList.add("wide");
}

function draw() {
  const notes = photo.warnings.map((warning) => el("p", { class: "notice" }, warning));
  const fit = button("Fit the board by hand", fitByHand);
  if (!photo.board) return fill($("#result"), notes, el("div", { class: "row" }, fit));
  const discs = history.at(-1);
  const taps = boardTaps(photo, null, correct, (disc) => closeUp(photo, photo.mesh, photo.href, disc));
  const add = () => correctionSheet("Add", correct, (mend) => addDiscControls(photo, discs, null, mend));
  const picture = svg(
    "svg",
    { viewBox: boardBox(photo, photo.mesh) },
    wholePicture(photo.size_px, photo.href),
    reading(photo, photo.mesh, { discs }, taps),
  );
  fill(
    $("#result"),
    totals(discs),
    notes,
    el(
      "div",
      { class: "columns" },
      el("div", { class: "picture" }, picture),
      el("div", {}, topDown(photo, { discs }, taps)),
    ),
    el(
      "div",
      { class: "row spread" },
      el(
        "p",
        { class: "muted" },
        photo.game === "carrom"
          ? "Coins on the board. Tap one to correct it."
          : "Tap a disc to correct it. Add the 20s that were lifted out.",
      ),
      el(
        "div",
        { class: "row" },
        button("Undo", undo, { disabled: history.length < 2 }),
        button("Add a disc", add),
        fit,
      ),
    ),
  );
}

async function score(query = "") {
  Object.assign($("#choose"), { disabled: true, textContent: "Reading the board…" });
  const read = await attempt(post(`/photo${query}`, file));
  Object.assign($("#choose"), { disabled: false, textContent: "Take or choose a photo" });
  if (!read) return false;
  [photo, history] = [{ ...read, sides: [], seats: [] }, [read.discs]];
  draw();
  return true;
}

$("#choose").addEventListener("click", () => $("#file").click());
$("#file").addEventListener("change", ({ target }) => {
  if (!target.files.length) return;
  [file] = target.files;
  target.value = "";
  score();
});
