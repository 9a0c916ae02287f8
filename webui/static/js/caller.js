// The spoken caller. It is off until someone switches it on, since tournament rules bar telling players the score.

import { outcome, roundWord, verdict } from "./words.js";

const SETTING = "flickref caller";

export const canSpeak = "speechSynthesis" in window;

export const isCalling = () => canSpeak && localStorage.getItem(SETTING) === "on";

function say(words) {
  const utterance = new SpeechSynthesisUtterance(words);
  utterance.lang = "en";
  utterance.voice =
    speechSynthesis.getVoices().find((voice) => voice.localService && voice.lang.startsWith("en")) ?? null;
  speechSynthesis.speak(utterance);
}

export function setCalling(on) {
  localStorage.setItem(SETTING, on ? "on" : "off");
  if (on) say("The caller is on.");
  else speechSynthesis.cancel();
}

/** Say what has happened between two views of a match. */
export function call(before, match) {
  if (!isCalling() || before?.id !== match.id) return;
  const shot = match.last;
  if (shot && shot.id > (before.last?.id ?? -1)) {
    speechSynthesis.cancel(); // an old call must not be heard over a new shot
    say([verdict(match, shot) + ".", shot.valid ? "" : shot.reason, shot.todo].join(" "));
  }
  const finished = ({ rounds }) => rounds.filter((round) => round.finished).length;
  const score = match.sides.map((side) => `${side.name} ${match.score[side.id]}`).join(", ");
  if (match.finished && !before.finished) say(`${outcome(match)}. ${score}.`);
  else if (finished(match) > finished(before)) say(`End of the ${roundWord(match)}. ${score}.`);
}
