// The plain controls of the records' pages.

import { $, el, sheet } from "../dom.js";
import { attempt, get, post } from "../net.js";
import { capital } from "../words.js";

export const isLaptop = $("main").dataset.laptop === "true";

export const labelled = (words, control) => el("label", {}, words, control);

/** `options` are `[value, words]`. */
export function select(options, chosen, attributes) {
  const option = ([value, words]) => el("option", { value, selected: String(value) === String(chosen ?? "") }, words);
  return el("select", attributes, options.map(option));
}

export const numberInput = (attributes) => el("input", { type: "number", min: 0, inputmode: "numeric", ...attributes });

export const numberIn = (input) => (input.value === "" ? null : Number(input.value));

export const ruleOptions = (ruleSets) => ruleSets.map(({ name, game }) => [name, `${capital(game)}: ${name}`]);

/** A button that asks for files. */
export function fileButton(words, onFiles, { accept, multiple = true, class: name } = {}) {
  const onchange = () => (onFiles([...input.files]), (input.value = ""));
  const input = el("input", { type: "file", accept, multiple, hidden: true, onchange });
  return [input, el("button", { type: "button", class: name, onclick: () => input.click() }, words)];
}

/** A sheet with a form. It closes once `submit` has succeeded, and shows any refusal. */
export function formSheet(title, fields, action, submit) {
  const go = el("button", { class: "primary" }, action);
  async function onsubmit(event) {
    event.preventDefault();
    go.disabled = true;
    if (await attempt(submit().then(() => true))) dialog.close();
    go.disabled = false;
  }
  const dialog = sheet(title, el("form", { class: "stack", onsubmit }, fields, go));
  return dialog;
}

/** Text inputs that share this list suggest the known players. */
export const playerList = (players) => el("datalist", { id: "players" }, players.map((value) => el("option", { value })));

export const nameInput = (attributes) => el("input", { list: "players", autocomplete: "off", ...attributes });

/** Filters that live in the page's address, so that a view can be linked to. `onChange` is called after each change. */
export function filters(onChange) {
  const query = new URLSearchParams(location.search);
  function set(name, value) {
    if (value) query.set(name, value);
    else query.delete(name);
    if (name !== "page") query.delete("page");
    history.replaceState(null, "", `?${query}`);
    onChange();
  }
  const onchange = ({ target }) => set(target.name, target.type === "checkbox" ? (target.checked ? "1" : "") : target.value);
  const day = (name, words) => labelled(words, el("input", { type: "date", name, value: query.get(name), onchange }));
  const choose = (name, words, options, chosen) => labelled(words, select(options, chosen ?? query.get(name), { name, onchange }));
  return {
    query,
    set,
    choose,
    game: (chosen) => choose("game", "Game", [...(chosen ? [] : [["", "Both"]]), ["crokinole", "Crokinole"], ["carrom", "Carrom"]], chosen),
    days: () => [day("since", "From"), day("until", "To")],
    tick: (name, words) => el("label", { class: "row tick" }, el("input", { type: "checkbox", name, checked: query.has(name), onchange }), words),
  };
}

/** Ask for the result from a board with no camera. `known` may give its `rules` and its `sides`. */
export async function typeResult(known, onDone) {
  const choices = await attempt(get("/choices"));
  if (!choices) return;
  const twoSided = choices.rules.filter(({ name }) => name !== "three-player");
  const rules = select(ruleOptions(twoSided), known.rules, { onchange: showTwenties });
  const sides = [0, 1].map((side) => ({
    names: known.sides ? null : [nameInput({ required: true }), nameInput({ placeholder: "If any" })],
    score: numberInput({ required: true, max: 9999 }),
    twenties: numberInput({ max: 999, placeholder: 0 }),
  }));
  const fields = sides.map(({ names, score, twenties }, side) =>
    el(
      "fieldset",
      { class: "fields" },
      el("legend", {}, known.sides?.[side].join(" & ") ?? `Side ${side + 1}`),
      names && [labelled("Player", names[0]), labelled("Partner", names[1])],
      labelled("Points", score),
      labelled("20s", twenties),
    ),
  );
  function showTwenties() {
    for (const { twenties } of sides) twenties.parentNode.hidden = twoSided[rules.selectedIndex].game === "carrom";
  }
  showTwenties();
  formSheet("Type in a result", [!known.rules && labelled("Rules", rules), fields, playerList(choices.players)], "Save", async () => {
    await post("/records/result", {
      rules: known.rules ?? rules.value,
      sides: known.sides ?? sides.map(({ names }) => names.map(({ value }) => value.trim()).filter(Boolean)),
      score: sides.map(({ score }) => numberIn(score)),
      twenties: sides.map(({ twenties }) => (twenties.parentNode.hidden ? 0 : (numberIn(twenties) ?? 0))),
    });
    await onDone();
  });
}
