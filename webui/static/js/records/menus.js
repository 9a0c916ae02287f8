// The rarer things that a person does to a stored match, each in a sheet.

import { correctionSheet, group, roundCard, shotControls, typedRound } from "../corrections.js";
import { $, button, el, sheet, toast } from "../dom.js";
import { attempt, get, post } from "../net.js";
import { openSetup } from "../setup.js";
import { roundName, roundWord, shotsOf, shotWord } from "../words.js";
import { fileButton, formSheet, labelled, numberIn, numberInput, select } from "./forms.js";
import { calibrate, finish } from "./work.js";

const link = (words, href, download) => el("a", { class: "button", href, download }, words);

export async function splitAfter(match, shot, reload) {
  const second = await attempt(post(`/matches/${match.id}/split`, { shot }));
  if (!second) return;
  await reload();
  toast(`The rest is now match ${second.id}.`, button("Open", () => location.assign(`/matches/${second.id}`)));
}

export async function correctShot(match, shotId, send, reload) {
  const address = `/matches/${match.id}/shots/${shotId}`;
  const shot = await attempt(get(address));
  if (!shot) return;
  const split = () => (dialog.close(), splitAfter(match, shotId, reload));
  const dialog = correctionSheet(`Correct this ${shotWord(match)}`, send, (mend) =>
    el(
      "div",
      { class: "groups" },
      shotControls(match, shot, mend),
      shotsOf(match).at(-1).id !== shotId && group("Two matches?", button("Start a new match after it", split)),
      shot.observed && group("Report", link("Save as a wrong call", `${address}/report`, true)),
    ),
  );
  dialog.classList.add("wide");
}

export function correctRound(match, round, send) {
  const place = match.rounds.indexOf(round);
  correctionSheet(roundName(match, place + 1), send, (mend) => [
    roundCard(match, round, mend),
    typedRound(match, round.id, mend),
    place > 0 && round.shots.length > 0 && button(`Join it to the ${roundWord(match)} before`, () => mend("join-rounds", { shot: round.id })),
  ]);
}

export function exportSheet(match, shot) {
  const place = el("div", { class: "stack" });
  const video = (words, chosen) =>
    button(words, async () => {
      const job = await attempt(post(`/matches/${match.id}/annotate`, { shot: chosen?.id }));
      const made = job && (await attempt(finish(job, place)));
      const name = chosen ? `match-${match.id}-shot-${shotsOf(match).indexOf(chosen) + 1}.mp4` : `match-${match.id}.mp4`;
      if (made) place.append(el("a", { class: "button primary", href: made.url, download: name }, `Save ${name}`));
    });
  sheet(
    "Export",
    group("Files", link("Shots as CSV", `/matches/${match.id}/export.csv`), link("The whole match as JSON", `/matches/${match.id}/export.json`)),
    group("On paper", link("Score sheet", `/matches/${match.id}/sheet`)),
    match.mesh && group("Video, with the calls drawn on it", shot && video(`This ${shotWord(match)}`, shot), video("The whole match")),
    place,
  );
}

async function rejudge(match, reload) {
  const choices = await attempt(get("/choices"));
  if (!choices) return;
  const others = choices.rules.filter(({ game }) => game === match.game).map(({ name }) => [name, name]);
  const rules = select([["", `As now (${match.rules.name})`], ...others]);
  const target = numberInput({ min: 1, max: 9999, placeholder: "As the rules say" });
  const judge = (name) => post(`/matches/${match.id}/rejudge`, { rules: name, target: numberIn(target) }).then(reload);
  const onFiles = ([file]) =>
    attempt(post(`/choices/rules?name=${encodeURIComponent(file.name)}`, file).then(() => judge(file.name)).then(() => dialog.close()));
  const fields = [
    el("p", { class: "muted" }, "The shots stay as they were seen. Undo goes back to the rules before."),
    el("div", { class: "fields" }, labelled("Rules", rules), labelled("Race to", target)),
    fileButton("Use a house-rules file", onFiles, { accept: ".toml", multiple: false }),
  ];
  const dialog = formSheet("Judge it again", fields, "Judge again", () => judge(rules.value || null));
}

export function findVideo(match, reload) {
  const path = el("input", { required: true, autofocus: true });
  const submit = () => post(`/matches/${match.id}/video`, { path: path.value }).then(reload);
  formSheet("Find the recording", labelled("Its path on this laptop", path), "Use this file", submit);
}

export const setDeleted = (match, deleted, reload) => attempt(post(`/matches/${match.id}/deleted`, { deleted }).then(reload));

export function matchSheet(match, about, t, send, reload) {
  const then = (action) => () => (dialog.close(), action());
  const go = (id) => id && location.assign(`/matches/${id}`);
  const join = async () => go((await attempt(post(`/matches/${match.id}/join`, { next: about.next })))?.id);
  const reviewAgain = async (job) => go((await attempt(finish(job, $("#notices"))))?.match_ids[0]);
  const warning = el("p", { class: "notice" }, "The recording is reviewed again, without your corrections. This match moves to the deleted ones.");
  const dialog = sheet(
    "This match",
    group(
      "How it was played",
      button("Name the players", then(() => openSetup(match, reload))),
      match.rules && button("Judge it again", then(() => rejudge(match, reload))),
      about.video === "here" && button("Mark the board by hand", then(() => calibrate(match.id, t, reviewAgain, warning))),
    ),
    (about.next || !match.finished) &&
      group(
        "Where it ends",
        !match.finished && button("End it as it stands", then(() => send("end-match"))),
        about.next && [button(`Join match ${about.next} to it`, join), link(`Open match ${about.next}`, `/matches/${about.next}`)],
      ),
    !about.deleted && button("Delete the match", then(() => setDeleted(match, true, reload)), { class: "danger" }),
  );
}
