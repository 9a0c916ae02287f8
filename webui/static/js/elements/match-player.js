// Plays a match, or with `data-single` one shot, which with `data-loop` repeats. Every time here is the recording's own.
// `data-scene` is `{shots: [{id, t, rest_t, wanted}], span_s, ringed, version}`; the wanted shots are those that pass the
// filters, and `ringed` are places to point out, in millimetres.

import { Drawn } from "../board/element.js";
import { Stage } from "../board/stage.js";
import { toast } from "../page.js";
import { get } from "../server.js";

const LEAD_S = 0.7; // a shot is shown from this long before its flick
const SINGLE_LEAD_S = 0.15; // in slow motion
const HOLD_S = 0.4; // and until this long after its discs stop
const LINGER_S = 1.5; // with no recording, the wait for the next shot is cut to this
const LONGEST_STEP_S = 0.1; // with no recording, a slow device plays slowly, and skips nothing
const USUAL_RATE = 30;
const KEYS = { ArrowLeft: "previous", ArrowRight: "next", ",": "back", ".": "on", " ": "toggle", r: "repeat" };

const clock = (t) => new Date(1000 * t).toISOString().slice(t < 3600 ? 14 : 11, 22);

class MatchPlayer extends Drawn {
  static observedAttributes = [...Drawn.observedAttributes, "data-video"];
  t = 0;
  playing = 0;
  stopT = Infinity;
  shot = null; // the current one, from `shots`
  whole = null; // the same with its discs, its paths and its call, once they have come

  commands = {
    previous: () => this.playShot(this.shots.slice(0, Math.max(0, this.place())).findLast(({ wanted }) => wanted)),
    next: () => this.playShot(this.shots.slice(this.place() + 1).find(({ wanted }) => wanted)),
    repeat: () => this.playShot(this.shot),
    back: () => this.stepFrames(-1),
    on: () => this.stepFrames(1),
    toggle: () => (this.playing ? this.pause() : this.single && this.atRest() ? this.playShot(this.shot) : this.play()),
    mute: (button) => {
      this.stage.video.muted = !this.stage.video.muted;
      button.ariaPressed = this.stage.video.muted;
    },
    copy: async () => {
      await navigator.clipboard?.writeText(location.href);
      toast(navigator.clipboard ? "The link is copied." : location.href);
    },
  };

  connectedCallback() {
    this.single = this.hasAttribute("data-single");
    this.stage = new Stage(this.querySelector(".stage"));
    [this.slider, this.speed] = [this.querySelector("[type=range]"), this.querySelector(".transport select")];
    this.slider.oninput = () => {
      this.stopT = Infinity;
      this.seek(this.slider.valueAsNumber);
    };
    this.speed.onchange = () => Object.assign(this.stage.video, { playbackRate: Number(this.speed.value) });
    this.onclick = (event) => this.clicked(event);
    // A hand that reaches for a disc wants the board at rest, where it can be fixed.
    if (this.single) this.stage.above.onpointerenter = () => this.playing && this.showRuling(this.shot);
    else this.listenToKeys();
  }

  clicked(event) {
    const control = event.target.closest("[data-command], [data-shot], [data-sheet]");
    if (control?.dataset.command) this.commands[control.dataset.command](control);
    else if (control?.dataset.shot) {
      event.preventDefault();
      this.playShot(this.shots.find(({ id }) => id === Number(control.dataset.shot)));
      this.querySelector(".stage").scrollIntoView({ block: "nearest" });
    } else if (control) this.pause();
  }

  /** The keys are the player's, unless someone has tabbed to a control that needs them. */
  listenToKeys() {
    let tabbed = false;
    addEventListener("pointerdown", () => {
      tabbed = false;
    });
    addEventListener("keydown", (event) => {
      tabbed ||= event.key === "Tab";
      const needs = event.key === " " ? "select, button, summary, [role=button]" : "select";
      const taken = document.querySelector("dialog[open]") || (tabbed && event.target.closest(needs));
      if (!KEYS[event.key] || taken || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      if (!tabbed) event.target.blur();
      this.commands[KEYS[event.key]]();
    });
    addEventListener("hashchange", () => this.followLink());
    document.addEventListener("redrawn", () => this.markCurrent());
  }

  /** Show the match as it now stands, staying on the same shot where there still is one. */
  draw() {
    const first = !this.shots;
    this.board = this.json("board");
    ({ shots: this.shots, span_s: this.span, ringed: this.stage.ringed } = this.json("scene"));
    if (!first) this.choose(this.shots.find(({ id }) => id === this.shot?.id) ?? this.shotAt(this.t));
    else if (this.single) this.playShot(this.shots[0]);
    else if (!this.followLink()) this.seek(this.span[0]);
    if (!this.dataset.video || this.loading) return;
    this.loading = this.stage.loadVideo(this.dataset.video, () => {
      this.drawn = null;
      this.speed.onchange();
      this.seek(this.t, this.shot);
      if (this.playing) this.play(this.stopT);
    });
  }

  followLink() {
    const linked = this.shots.find(({ id }) => location.hash === `#shot-${id}`);
    if (linked) this.showRuling(linked);
    return linked;
  }

  async choose(shot) {
    this.shot = shot;
    this.markCurrent();
    const url = shot && `${this.dataset.url}/shots/${shot.id}`;
    const needsFrames = shot && this.hasAttribute("data-replays");
    const kept = needsFrames && this.whole?.id !== shot.id ? get(`${url}/replay`).catch(() => []) : this.stage.frames;
    const [whole, frames] = await Promise.all([shot && get(url).catch(() => null), kept]);
    if (this.shot !== shot) return;
    [this.whole, this.stage.frames, this.drawn] = [whole, frames, null];
    if (needsFrames) this.stage.screen.hidden = !frames.length;
    if (whole && !this.single) this.querySelector(".call").innerHTML = whole.call; // rendered and escaped by Jinja
    this.show();
    document.dispatchEvent(new Event("picture-ready"));
  }

  markCurrent() {
    if (this.single) return;
    history.replaceState(null, "", location.pathname + location.search + (this.shot ? `#shot-${this.shot.id}` : ""));
    const list = this.querySelector(".shot-list");
    for (const row of list.querySelectorAll(".shot-row")) {
      row.ariaCurrent = Number(row.dataset.shot) === this.shot?.id;
      const from = row.offsetTop - list.scrollTop;
      const outside = from < row.offsetHeight || from + row.offsetHeight > list.clientHeight;
      if (row.ariaCurrent === "true" && outside) list.scrollTop = row.offsetTop - list.clientHeight / 2;
    }
  }

  place = () => this.shots.indexOf(this.shot);

  atRest = () => !this.whole?.observed || this.t >= this.whole.rest_t;

  /** The latest shot to have begun, though never before the one before it has stopped. */
  shotAt = (t) =>
    this.shots.findLast(
      (each, place, all) => t >= Math.max(each.t - LEAD_S, Math.min(all[place - 1]?.rest_t ?? 0, each.t)),
    ) ?? null;

  show() {
    this.slider.value = this.t;
    this.querySelector(".time").textContent = clock(this.t);
    const [button, action] = [this.querySelector(".transport .play"), this.playing ? "Pause" : "Play"];
    if (button.textContent !== action) button.textContent = action;
    if (this.whole?.id !== this.shot?.id || (this.drawn === "at rest" && this.atRest())) return;
    this.drawn = this.atRest() ? "at rest" : "moving";
    this.stage.draw(this.board, this.whole, this.t, this.dataset.fix && `${this.dataset.fix}&shot=${this.shot?.id}`);
  }

  moveTo(t, shot = this.shotAt(t)) {
    this.t = t;
    if (shot !== this.shot) this.choose(shot);
    this.show();
  }

  seek(t, shot) {
    const { source, video } = this.stage;
    this.moveTo(Math.max(0, t), shot);
    if (source) video.currentTime = Math.max(0, this.t - source.offset_s);
  }

  pause() {
    cancelAnimationFrame(this.playing);
    [this.playing, this.stopT] = [0, Infinity];
    this.stage.video.pause();
    this.show();
  }

  /** With `untilT`, it plays only the current shot. It never runs past the match's end. */
  play(untilT = Infinity) {
    const { source, video } = this.stage;
    this.pause();
    if (untilT === Infinity && this.t >= this.span[1]) this.seek(this.span[0]);
    this.stopT = untilT;
    if (source) video.play().catch(({ name }) => name === "NotAllowedError" && this.pause());
    let before = performance.now();
    const step = (now) => {
      const stepS = Math.min(Math.max(0, now - before) / 1000, LONGEST_STEP_S);
      let t = source ? video.currentTime + source.offset_s : this.t + this.speed.value * stepS;
      const next = this.shots[this.place() + 1];
      const idle = !source && t > (this.shot ? this.shot.rest_t + LINGER_S : 0);
      if (idle && next && this.stopT === Infinity) t = Math.max(t, next.t - LEAD_S);
      before = now;
      this.moveTo(t, this.stopT === Infinity ? undefined : this.shot);
      // A video may have run on since the last step, so a shot that is played alone is put back to its ruling.
      const over = t >= Math.min(this.stopT, this.span[1]) || (source ? video.ended : idle && !next);
      if (over && this.isConnected && this.hasAttribute("data-loop")) this.playShot(this.shot);
      else if (t >= this.stopT) this.showRuling(this.shot);
      else if (over || !this.isConnected) this.pause();
      else this.playing = requestAnimationFrame(step);
      if (over && this.single) this.dispatchEvent(new Event("shot-ended", { bubbles: true }));
    };
    this.playing = requestAnimationFrame(step);
    this.show();
  }

  playShot(shot) {
    if (!shot) return;
    this.seek(shot.t - (this.single ? SINGLE_LEAD_S : LEAD_S), shot);
    this.play(shot.rest_t + HOLD_S);
  }

  showRuling(shot) {
    this.pause();
    this.seek(shot.rest_t + HOLD_S, shot);
  }

  /** It aims at the middle of a frame, so that rounding can't show its neighbour. */
  stepFrames(count) {
    const { rate = USUAL_RATE, offset_s = 0 } = this.stage.source ?? {};
    this.pause();
    this.seek(offset_s + (Math.floor((this.t - offset_s) * rate) + count + 0.5) / rate);
  }

  still() {
    return { board: this.board, mesh: this.whole?.mesh, href: this.stage.still() };
  }
}

customElements.define("match-player", MatchPlayer);
