// A live board's rarer controls.

import { canSpeak, isCalling, setCalling } from "./caller.js";
import { choice, correctionSheet, group } from "./corrections.js";
import { button, el, sheet, toast } from "./dom.js";
import { handles } from "./handles.js";
import { attempt, get, post } from "./net.js";

export async function fitByHand(number, href) {
  const start = await attempt(get(`/boards/${number}/fit`));
  if (!start) return;
  if (!href || !start.size_px) return toast("No picture has come from this camera yet.");
  const use = async (game, handles_px) =>
    (await attempt(post(`/boards/${number}/fit`, { game, handles_px }))) && dialog.close();
  const dialog = sheet("Fit the board by hand", handles({ ...start, href }, use));
  dialog.classList.add("wide");
}

/** `actions` holds the board page's `setUp`, `newMatch` and `fit`. */
export function openMenu(state, send, actions) {
  const { match, board, camera, size_px: size, rate } = state;
  const leaving = (action) => () => {
    dialog.close();
    action();
  };
  const link = (label, href) => el("a", { class: "button", href }, label);
  const dialog = correctionSheet(`Board ${board}`, send, (mend) => [
    group(
      "Players",
      button("Players and rules", leaving(actions.setUp)),
      button("Swap sides", () => mend("swap-sides")),
    ),
    group(
      "This match",
      button("Discard warm-up", () => mend("discard-warm-up"), { disabled: !match.rounds.length }),
      button("End the match", () => mend("end-match"), { disabled: match.finished || !match.rounds.length }),
      link("Review", `/matches/${match.id}`),
    ),
    group(
      "Next match",
      button(
        "Rematch",
        leaving(() => actions.newMatch(true)),
      ),
      button(
        "New match",
        leaving(() => actions.newMatch(false)),
      ),
    ),
    group("Camera", button("Fit the board by hand", leaving(actions.fit)), link("Cameras", "/cameras")),
    el(
      "p",
      { class: "muted" },
      camera,
      size && ` · ${size[0]} × ${size[1]}`,
      rate ? ` · ${rate} frames a second` : null,
    ),
    group(
      "This screen",
      canSpeak &&
        choice(
          `Spoken caller: ${isCalling() ? "on" : "off"}`,
          isCalling(),
          leaving(() => setCalling(!isCalling())),
        ),
      link("Overlay for OBS", `/boards/${board}/overlay`),
    ),
  ]);
}
