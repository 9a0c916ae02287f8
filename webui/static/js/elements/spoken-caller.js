// Speaks each call, and cheers a 20. It is off until the box `#sound` is ticked, since tournament rules bar telling
// the players the score. `data-scene` is `{match, shot, call, cheer, ends, score}`.

import { Drawn } from "../board/element.js";

const SETTING = "flickref caller";
const CHEER_HZ = [523, 659, 784, 1047];
const NOTE_S = 0.11;

const isOn = () => localStorage.getItem(SETTING) === "on";
let sound;

function say(words) {
  const utterance = new SpeechSynthesisUtterance(words);
  utterance.lang = "en";
  utterance.voice =
    speechSynthesis.getVoices().find((voice) => voice.localService && voice.lang.startsWith("en")) ?? null;
  speechSynthesis.speak(utterance);
}

function cheer() {
  sound ??= new AudioContext();
  sound.resume();
  for (const [place, frequency] of CHEER_HZ.entries()) {
    const [note, volume] = [new OscillatorNode(sound, { type: "triangle", frequency }), new GainNode(sound)];
    const start = sound.currentTime + place * NOTE_S;
    volume.gain.setValueAtTime(0.3, start).exponentialRampToValueAtTime(0.001, start + 5 * NOTE_S);
    note.connect(volume).connect(sound.destination);
    note.start(start);
    note.stop(start + 5 * NOTE_S);
  }
}

class SpokenCaller extends Drawn {
  connectedCallback() {
    const box = document.querySelector("#sound");
    box.checked = isOn();
    box.onchange = () => {
      localStorage.setItem(SETTING, box.checked ? "on" : "off");
      if (box.checked) say("The sound is on.");
      else speechSynthesis.cancel();
    };
  }

  draw() {
    const [before, now] = [this.heard, this.json("scene")];
    this.heard = now;
    if (!isOn() || before?.match !== now.match) return;
    if (now.shot > before.shot) {
      speechSynthesis.cancel(); // an old call must not be heard over a new shot
      if (now.cheer) cheer();
      say(now.call);
    }
    if (now.ends > before.ends) say(now.score);
  }
}

customElements.define("spoken-caller", SpokenCaller);
