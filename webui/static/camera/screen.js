// The page of a phone that serves as a camera: it starts the filming, keeps it going, and shows how it goes.

import { Capture, lenses, now } from "./capture.js";
import { Encoder, QualityControl, usableCodecs } from "./encoder.js";
import { newId, Uplink } from "./uplink.js";

const DIM_AFTER_S = 20;
const OUT_OF_TOUCH_S = 3;
const OLD_BROWSER = "This browser can't send video. Use Chrome, or Safari on iOS 16.4 or later.";
const CAMERA_FAULTS = {
  NotAllowedError: "The camera was not allowed. Allow it in the browser's settings for this page.",
  NotFoundError: "This device has no camera.",
  NotReadableError: "Another app is using the camera. Close it.",
};

const video = document.querySelector("video");
const element = (id) => document.getElementById(id);
const control = new QualityControl();
let answer;
let wakeLock;
let attended = now(); // when someone last had a reason to look at the screen

function say(state, advice = "") {
  for (const [id, text] of Object.entries({ state, advice })) {
    if (element(id).textContent !== text) element(id).textContent = text;
  }
}

function show(fresh) {
  if (JSON.stringify(fresh) === JSON.stringify(answer)) return;
  answer = fresh;
  element("sides").replaceChildren(...answer.sides.map(sideScore));
  const { headline = "", reason = "", todo = "", unsure } = answer.call ?? {};
  element("call").replaceChildren(bold(headline), ` ${unsure ? "Unsure: " : ""}${reason} `, bold(todo));
  if (todo) attended = now();
  element("call").classList.toggle("invalid", answer.call?.valid === false);
  drawLines();
}

const bold = (textContent) => Object.assign(document.createElement("b"), { textContent });

function sideScore({ name, colour, score, round }) {
  const side = document.createElement("p");
  side.style.setProperty("--side", colour);
  side.append(bold(score), name, Object.assign(document.createElement("span"), { textContent: round }));
  return side;
}

function drawLines() {
  const { videoWidth, videoHeight } = video;
  const path = (points) => `M${points.map(([x, y]) => `${x * videoWidth} ${y * videoHeight}`).join("L")}Z`;
  document.querySelector("svg").setAttribute("viewBox", `0 0 ${videoWidth} ${videoHeight}`);
  document.querySelector("path").setAttribute("d", answer?.lines.map(path).join("") ?? "");
}

function showState(uplink) {
  const silentS = now() - uplink.heard;
  if (silentS > OUT_OF_TOUCH_S) {
    say("Can't reach the laptop", "Check the Wi-Fi, and that flickref is running. The last 30 seconds are kept.");
  } else if (answer?.found) {
    say(`${answer.name} is filming`, answer.advice.join(" "));
  } else {
    say("Looking for the board", "Put the phone about a metre above it, with all of the board in view.");
  }
  if (silentS > OUT_OF_TOUCH_S || !answer?.found) attended = now();
  document.body.classList.toggle("dim", now() - attended > DIM_AFTER_S);
}

/** The lock is lost whenever the page is hidden, and Safari gives the first only after a tap. */
async function stayAwake() {
  if (!navigator.wakeLock || document.hidden || (wakeLock && !wakeLock.released)) return;
  wakeLock = await navigator.wakeLock.request("screen").catch(() => undefined);
  element("awake").hidden = Boolean(wakeLock);
}

/** Let the player choose another of the phone's cameras. The choice is kept for the next visit. */
async function offerLenses(capture) {
  const choice = element("lens");
  const options = (await lenses()).map(({ label }) => new Option(label, label, false, label === capture.lens));
  choice.replaceChildren(...options);
  choice.closest("label").hidden = options.length < 2;
  choice.addEventListener("change", async () => {
    capture.wantedLens = localStorage.lens = choice.value;
    choice.disabled = true;
    await capture.open().catch(() => {}); // `stopped` has it tried again
    choice.value = capture.lens ?? choice.value;
    choice.disabled = false;
  });
}

async function film() {
  const codecs = await usableCodecs();
  if (!codecs.length) throw new Error(OLD_BROWSER);
  const uplink = new Uplink(location.hash.slice(1) || localStorage.token);
  const encoder = new Encoder(codecs, (chunk) => uplink.add(chunk));
  const capture = new Capture(video, (frame) => encoder.encode(frame, control.quality));
  capture.wantedLens = localStorage.lens;
  await capture.open();
  await offerLenses(capture);
  stayAwake();
  const ticking = setInterval(() => {
    control.check(uplink.waitingS, now() - uplink.heard < 1.5);
    if (capture.stopped) capture.open().catch(() => {}); // tried again in a few seconds
    showState(uplink);
  }, 1000);
  try {
    localStorage.device ??= newId();
    localStorage.token = await uplink.join(localStorage.token ?? "", localStorage.device);
    history.replaceState(null, "", `#${localStorage.token}`);
    await uplink.run(show);
  } finally {
    clearInterval(ticking);
    capture.close();
  }
}

video.addEventListener("resize", drawLines);
element("again").addEventListener("click", () => location.reload());
window.addEventListener("hashchange", () => location.reload()); // another code was scanned
document.addEventListener("visibilitychange", stayAwake);
document.addEventListener("click", () => {
  attended = now();
  document.body.classList.remove("dim");
  stayAwake();
});

film().catch((error) => {
  say("Not filming", CAMERA_FAULTS[error.name] ?? error.message);
  document.body.classList.remove("dim");
  element("again").hidden = false;
  wakeLock?.release();
});
