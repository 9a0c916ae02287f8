// Choosing which camera watches which board.

import { $, button, el, fill } from "../dom.js";
import { attempt, poll, post } from "../net.js";
import { livePicture } from "../picture.js";

const EVERY_MS = 700;
const PICTURE_EVERY_MS = 500;

const change = async (...request) => (await attempt(post(...request))) && refresh();

async function use(camera, board) {
  const used = await attempt(post(`/cameras/${camera.key}/use`, { board }));
  if (used) location.assign(`/boards/${used.board}`);
}

function controls(camera, boards) {
  if (camera.board) {
    const stop = button("Stop", () => change(`/boards/${camera.board}`, {}, "DELETE"), { class: "danger" });
    return [el("a", { class: "button", href: `/boards/${camera.board}` }, `Open board ${camera.board}`), stop];
  }
  return [
    button(boards.length ? "Use for a new board" : "Use this camera", () => use(camera), { class: "primary" }),
    boards.map((board) => button(`Use for board ${board}`, () => use(camera, board))),
    camera.stream && button("Forget", () => change(`/cameras/${camera.key}`, {}, "DELETE"), { class: "danger" }),
  ];
}

function card(camera, boards, looking) {
  const picture = el("div", { class: "picture" });
  if (camera.board) livePicture(picture, camera.board, PICTURE_EVERY_MS);
  else if (camera.pictured)
    picture.append(
      el("img", { src: `/cameras/${camera.key}/picture?at=${Date.now()}`, alt: `What ${camera.name} sees` }),
    );
  const [tone, words] = camera.board
    ? ["good", `Board ${camera.board}`]
    : camera.game
      ? ["good", `✓ Sees ${camera.game}`]
      : ["", looking ? "Looking…" : camera.pictured ? "No board found" : "No picture"];
  return el(
    "section",
    { class: "card stack" },
    picture,
    el("div", { class: "row spread" }, el("h2", {}, camera.name), el("span", { class: `tag ${tone}` }, words)),
    !camera.board && camera.trouble && el("p", { class: "notice" }, camera.trouble),
    el("div", { class: "row" }, controls(camera, boards)),
  );
}

const refresh = poll(
  "/cameras/state",
  ({ cameras, looking }) => {
    const boards = cameras.map((camera) => camera.board).filter(Boolean);
    const none = el(
      "p",
      { class: "card empty muted" },
      "No camera is connected. Plug one in, and it will appear here.",
    );
    $("#look").disabled = looking;
    fill($("#cameras"), cameras.length ? cameras.map((camera) => card(camera, boards, looking)) : none);
    if (!looking && cameras.some(({ board, pictured, trouble }) => !(board || pictured || trouble)))
      change("/cameras/look");
  },
  EVERY_MS,
);

$("#look").addEventListener("click", () => change("/cameras/look"));
$("#stream").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!(await attempt(post("/cameras", { address: event.target.address.value })))) return;
  event.target.reset();
  refresh();
});
