// The score on a transparent page, for a browser source in OBS.

import { $, el, fill } from "../dom.js";
import { poll } from "../net.js";
import { briefScore, progress } from "../scoreboard.js";
import { verdict } from "../words.js";

poll(`/boards/${$("main").dataset.board}/state`, ({ match }) => {
  const called =
    match.last?.valid === false &&
    match.now.waiting &&
    el("span", { class: "tag bad" }, `✕ ${verdict(match, match.last)}`);
  fill(
    $("main"),
    match.sides.length > 0 && [briefScore(match), el("p", { class: "row spread" }, progress(match), called)],
  );
});
