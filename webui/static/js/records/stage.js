// Plays a match: its recording or its kept replays under the reading, beside the board from above.
// Every time here is the recording's own.

import { boardTaps } from "../corrections.js";
import { el, fill, isScorer, svg } from "../dom.js";
import { reading, sceneAt, topDown } from "../drawing.js";
import { attempt, get, post } from "../net.js";
import { closeUp, wholePicture } from "../replay.js";
import { keptFrames } from "../shots.js";
import { shotsOf } from "../words.js";
import { finish } from "./work.js";

const LEAD_S = 0.7; // a shot is shown from this long before its flick
const HOLD_S = 0.4; // and until this long after its discs stop
const LINGER_S = 1.5; // with no recording, the wait for the next shot is cut to this
const USUAL_RATE = 30;

/** `onMove(t, shot, playing)` is called whenever the time or the shot changes. */
export function stage(send, onMove) {
  const video = el("video", { playsinline: true, preload: "auto", hidden: true, onclick: toggle });
  const [overlay, kept, marks] = [svg("svg", { "aria-hidden": true }), svg("g"), svg("g")];
  const status = el("div", { class: "status" });
  const picture = el("div", { class: "picture screen", hidden: true }, video, overlay, status);
  const board = el("div", { class: "board" });
  overlay.append(kept, marks);

  let [match, about, source] = [null, null, null];
  let [t, shot, playing, stopT, speed] = [0, null, 0, Infinity, 1];
  let [whole, frames, drawn] = [null, [], null]; // the shot with its discs and paths, its kept pictures, and what is on show

  async function choose(next) {
    shot = next ?? null;
    const wanted = shot;
    if (!wanted) return (whole = null), draw();
    const [fetched, pictures] = await Promise.all([
      get(`/matches/${match.id}/shots/${wanted.id}`).catch(() => null),
      about.video ? [] : whole?.id === wanted.id ? frames : keptFrames(match.id, wanted.id),
    ]);
    if (shot !== wanted) return;
    [whole, frames] = [fetched, pictures];
    if (!about.video) picture.hidden = !frames.length;
    draw();
  }

  function draw() {
    onMove(t, shot, playing !== 0);
    if (!match.board || whole?.id !== shot?.id) return;
    const atRest = !whole?.observed || t >= whole.rest_t;
    if (drawn?.whole === whole && drawn.match === match && drawn.atRest && atRest) return;
    drawn = { whole, match, atRest };
    const scene = whole ? sceneAt(whole, t) : { discs: shotsOf(match).length ? [] : match.now.discs };
    const asPlayed = { ...match, now: { ...match.now, seat: shot?.seat } };
    fill(board, topDown(asPlayed, scene, atRest && whole && isScorer ? boardTaps(match, whole.id, send, enlarged) : {}));
    const mesh = whole?.mesh ?? match.mesh;
    if (!mesh) return;
    const frame = atRest ? frames.at(-1) : (frames.findLast((each) => each.t <= t) ?? frames[0]);
    overlay.setAttribute("viewBox", `0 0 ${mesh.size_px.join(" ")}`);
    picture.style.setProperty("--shape", mesh.size_px[0] / mesh.size_px[1]);
    if (!kept.firstChild && frame) kept.append(wholePicture(mesh.size_px));
    if (frame && kept.firstChild.getAttribute("href") !== frame.href) kept.firstChild.setAttribute("href", frame.href);
    fill(marks, (source || frame) && reading(match, mesh, atRest ? scene : { shot: whole, t }));
  }

  /** A disc as the picture on show has it, for a close call. */
  function enlarged(disc) {
    if (!whole.mesh || !(source || frames.length)) return null;
    if (!source) return closeUp(match, whole.mesh, frames.at(-1).href, disc);
    const canvas = el("canvas", { width: video.videoWidth, height: video.videoHeight });
    canvas.getContext("2d").drawImage(video, 0, 0);
    return closeUp(match, whole.mesh, canvas.toDataURL(), disc);
  }

  /** The latest shot to have begun, though never before the one before it has stopped. */
  const shotAt = (when) => shotsOf(match).findLast((each, place, all) => when >= Math.max(each.t - LEAD_S, Math.min(all[place - 1]?.rest_t ?? 0, each.t)));

  function moveTo(when, next = shotAt(when) ?? null) {
    t = when;
    if (next !== shot) choose(next);
    draw();
  }

  function seek(when, next) {
    moveTo(Math.max(0, when), next);
    if (source) video.currentTime = Math.max(0, t - source.offset_s);
  }

  function pause() {
    cancelAnimationFrame(playing);
    [playing, stopT] = [0, Infinity];
    video.pause();
    draw();
  }

  /** With `untilT`, it plays only the chosen shot. */
  function play(untilT = Infinity) {
    pause();
    stopT = untilT;
    if (source) video.play().catch(({ name }) => name === "NotAllowedError" && pause());
    let before = performance.now();
    const step = (now) => {
      let when = source ? video.currentTime + source.offset_s : t + (speed * Math.max(0, now - before)) / 1000;
      const next = shotsOf(match).find((each) => each.t - LEAD_S > when);
      const idle = !source && when > (shot ? shot.rest_t + LINGER_S : 0);
      if (idle && next && stopT === Infinity) when = next.t - LEAD_S;
      before = now;
      moveTo(when, stopT === Infinity ? undefined : shot);
      if (when >= stopT || (source ? video.ended : idle && !next)) pause();
      else playing = requestAnimationFrame(step);
    };
    playing = requestAnimationFrame(step);
  }

  function toggle() {
    if (playing) pause();
    else play();
  }

  /** A browser that turns down a file it should play gets a converted one. */
  async function loadVideo(convert) {
    picture.hidden = false;
    const ask = () => post(`/matches/${match.id}/playback`, { convert });
    const first = await attempt(ask());
    const ready = first?.job ? (await attempt(finish(first.job, status))) && (await attempt(ask())) : first;
    if (!ready) return void (picture.hidden = true);
    video.onerror = () => ((source = null), convert ? (picture.hidden = true) : loadVideo(true));
    video.onloadedmetadata = () => {
      [source, drawn, video.hidden, video.playbackRate] = [ready, null, false, speed];
      seek(t, shot);
      if (playing) play(stopT);
    };
    video.src = ready.url;
  }

  return {
    node: el("div", { class: "stage" }, picture, board),
    toggle,
    pause,
    seek: (when) => ((stopT = Infinity), seek(when)),
    /** Show the match as it now stands, staying on the same shot where there still is one. */
    show(changed, nowAbout) {
      const found = isScorer && nowAbout.video === "here" && about?.video !== "here";
      [match, about] = [changed, nowAbout];
      choose(shotsOf(match).find(({ id }) => id === shot?.id) ?? shotAt(t));
      if (found) loadVideo(false);
    },
    playShot(chosen) {
      seek(chosen.t - LEAD_S, chosen);
      play(chosen.rest_t + HOLD_S);
    },
    showRuling: (chosen) => (pause(), seek(chosen.rest_t + HOLD_S, chosen)),
    /** It aims at the middle of a frame, so that rounding can't show its neighbour. */
    stepFrames(count) {
      const [rate, offset] = [source?.rate ?? USUAL_RATE, source?.offset_s ?? 0];
      pause();
      seek(offset + (Math.floor((t - offset) * rate) + count + 0.5) / rate);
    },
    setSpeed: (rate) => (video.playbackRate = speed = rate),
    setMuted: (muted) => (video.muted = muted),
  };
}
