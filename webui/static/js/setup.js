// The sheet that gives a match its rules, and puts the players' names on their seats.

import { button, el, fill, sheet, svg } from "./dom.js";
import { topDown } from "./drawing.js";
import { flatLens, pictureLens, polar } from "./lens.js";
import { attempt, get, post } from "./net.js";
import { boardBox, wholePicture } from "./replay.js";
import { capital } from "./words.js";

const SQUARE_SEATS_DEG = [90, 180, 270, 0];
const MOST_NAME_LENGTH = 60;
const MOST_DISCS = 24;

const apart = (one, other) => Math.abs(((((one - other) % 360) + 540) % 360) - 180);

const clamp = (value, margin) => Math.min(Math.max(value, margin), 1 - margin);

/** The board as the camera sees it if there is a picture, or else from above, with the lens that goes with it. */
function backdrop(match, href) {
  if (!match.board) return { node: null, place: (bearing) => polar(0.5, bearing).map((part) => part + 0.5) };
  const pictured = href && match.mesh;
  const node = pictured
    ? svg("svg", { viewBox: boardBox(match, match.mesh) }, wholePicture(match.mesh.size_px, href))
    : topDown({ ...match, seats: [] }, {});
  const lens = pictured ? pictureLens(match.mesh) : flatLens(match);
  const box = node.getAttribute("viewBox").split(" ").map(Number);
  return {
    node,
    place: (bearing) =>
      lens.at(polar(match.board.edge_mm, bearing)).map((unit, axis) => (unit - box[axis]) / box[axis + 2]),
  };
}

function seatInputs(match, href) {
  const seen = match.seats.map((seat) => seat.bearing_deg).filter((bearing) => bearing != null);
  const bearings = seen.length === 3 ? seen : SQUARE_SEATS_DEG;
  const { node, place } = backdrop(match, href);
  const inputs = bearings.map((bearing, index) => {
    const [x, y] = place(bearing);
    const style = { left: `${100 * clamp(x, 0.2)}%`, top: `${100 * clamp(y, 0.09)}%` };
    return el("input", {
      list: "players",
      maxlength: MOST_NAME_LENGTH,
      placeholder: "Empty seat",
      "aria-label": `Player at seat ${index + 1}`,
      autocomplete: "off",
      style,
    });
  });
  /** Names in the order of the seats: at the match's own seats where it has as many, or else spread round the board. */
  function put(names) {
    for (const input of inputs) input.value = "";
    names.forEach((name, seat) => {
      const bearing = seen.length === names.length ? seen[seat] : bearings[names.length === 2 ? 2 * seat : seat];
      inputs[bearings.findIndex((each) => apart(each, bearing) <= 45)].value = name;
    });
  }
  put(match.seats.map((seat) => seat.name));
  function read() {
    const taken = inputs.map((input, index) => [input.value.trim(), bearings[index]]).filter(([name]) => name);
    return { names: taken.map(([name]) => name), bearings_deg: taken.map(([, bearing]) => bearing) };
  }
  return { node: el("div", { class: "seats" }, node, inputs), put, read };
}

function rulesInput(match, offered) {
  const summary = el("p", { class: "muted" });
  const select = el("select", { onchange: describe });
  const file = el("input", { type: "file", accept: ".toml", hidden: true, onchange: addHouseRules });

  function describe() {
    summary.textContent = offered.rules.find(({ name }) => name === select.value)?.summary ?? "";
  }

  function list(chosen) {
    const fitting = offered.rules.filter(({ game }) => !match.game || game === match.game);
    const own =
      match.rules && !fitting.some(({ name }) => name === match.rules.name) ? [{ name: match.rules.name }] : [];
    const label = ({ name, game }) => (match.game ? name : `${capital(game)}: ${name}`);
    fill(
      select,
      [...own, ...fitting].map((rules) =>
        el("option", { value: rules.name, selected: rules.name === chosen }, label(rules)),
      ),
    );
    describe();
  }

  async function addHouseRules() {
    const [chosen] = file.files;
    if (chosen && (await attempt(post(`/choices/rules?name=${encodeURIComponent(chosen.name)}`, chosen)))) {
      offered = await get("/choices");
      list(chosen.name);
    }
    file.value = "";
  }

  const fresh =
    !match.named && !match.rounds.some((round) => round.finished) && offered.default_rules.includes(match.rules?.name);
  list((fresh && offered.last_rules[match.game]) || match.rules?.name);
  const discs = el("input", {
    type: "number",
    min: 1,
    max: MOST_DISCS,
    placeholder: "As played",
    value: match.discs_given,
  });
  const row = el(
    "div",
    { class: "totals" },
    el("label", {}, "Rules", select),
    match.game !== "carrom" && el("label", {}, "Discs a side", discs),
  );
  const house = button("House rules…", () => file.click(), { class: "quiet" });
  const read = () => ({
    rules: select.value === match.rules?.name ? "" : select.value,
    discs: discs.valueAsNumber || 0,
  });
  return { node: [row, el("div", { class: "totals spread" }, summary, house, file)], read };
}

/** `href` is a still picture to put the names on, and `board` the live board's number. Either may be left out. */
export async function openSetup(match, onDone, { href, board } = {}) {
  const offered = await attempt(get(board ? `/choices?board=${board}` : "/choices"));
  if (!offered) return;
  const [seats, rules] = [seatInputs(match, href), rulesInput(match, offered)];
  async function onsubmit(event) {
    event.preventDefault();
    if (!(await attempt(post(`/matches/${match.id}/setup`, { ...rules.read(), ...seats.read() })))) return;
    dialog.close();
    onDone();
  }
  const dialog = sheet(
    "Players and rules",
    el(
      "form",
      { class: "stack", onsubmit },
      el("p", { class: "muted" }, "Type each name where that player sits. Partners sit opposite."),
      seats.node,
      el(
        "datalist",
        { id: "players" },
        offered.players.map((name) => el("option", { value: name })),
      ),
      offered.pairing &&
        !(match.named && match.rounds.length) &&
        button(`Next on this board: ${offered.pairing.join(", ")}`, () => seats.put(offered.pairing)),
      rules.node,
      el("button", { class: "primary" }, "Save"),
    ),
  );
}
