// Sends the video to the laptop in small requests, and keeps what has not got there. `vision/sources/phone.py` reads it.
// Safari can't stream an upload, and iOS refuses a WebSocket under a certificate that the laptop signed itself.

import { now } from "./capture.js";

const KEPT_S = 30;
const MOST_BYTES = 2 ** 18; // in a request, so that it gets through a poor Wi-Fi before its time is up
const MOST_CHUNKS = 150;
const TIMEOUT_MS = 6000;
const EVERY_MS = 70;
const RETRY_MS = 300;
const CHUNK_HEADER_BYTES = 13;

/** The laptop's own refusal, which trying again won't change. */
export class Refused extends Error {}

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export class Uplink {
  /** When the laptop last answered, by `now`. */
  heard = now();
  #token;
  #stream = newId();
  #waiting = [];

  constructor(token) {
    this.#token = token;
  }

  /** How many seconds of video have not got there yet. */
  get waitingS() {
    return this.#waiting.length ? this.#waiting.at(-1).t - this.#waiting[0].t : 0;
  }

  /** Gives the token to keep. It waits for as long as the laptop can't be reached. */
  async join(earlier, device) {
    const body = JSON.stringify({ earlier, device, stream: this.#stream });
    for (;;) {
      const answer = await this.#post("/join", body);
      if (answer) {
        this.#token = answer.token;
        return this.#token;
      }
    }
  }

  add(chunk) {
    this.#waiting.push(chunk);
    // What follows a key frame is of no use without it.
    const start = this.#waiting.findLastIndex(({ t, key }) => key && t < chunk.t - KEPT_S);
    if (start > 0) this.#waiting.splice(0, start);
  }

  /** Sends until the laptop refuses, passing on each answer. */
  async run(onAnswer) {
    for (;;) {
      const batch = this.#nextBatch();
      const rest = pause(batch.length < this.#waiting.length ? 0 : EVERY_MS);
      const answer = await this.#post(
        `/video?stream=${this.#stream}&codec=${batch[0]?.codec ?? "h264"}`,
        packed(batch),
      );
      if (answer) {
        this.#waiting = this.#waiting.filter((chunk) => !batch.includes(chunk));
        onAnswer(answer);
      }
      await rest;
    }
  }

  #nextBatch() {
    let bytes = 0;
    const end = this.#waiting.findIndex(({ data, codec }, index) => {
      bytes += data.length;
      return index > 0 && (bytes > MOST_BYTES || index === MOST_CHUNKS || codec !== this.#waiting[0].codec);
    });
    return this.#waiting.slice(0, end < 0 ? undefined : end);
  }

  /** Gives the answer, or nothing if the request is worth sending again. */
  async #post(url, body) {
    try {
      const headers = { Authorization: `Bearer ${this.#token}` };
      const response = await fetch(url, { method: "POST", body, headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
      const answer = await response.json();
      if (response.ok) {
        this.heard = now();
        return answer;
      }
      if (response.status !== 429 && response.status < 500) throw new Refused(answer.error);
    } catch (error) {
      if (error instanceof Refused) throw error;
    }
    await pause(RETRY_MS);
  }
}

function packed(chunks) {
  const bytes = new Uint8Array(chunks.reduce((sum, { data }) => sum + CHUNK_HEADER_BYTES + data.length, 8));
  const view = new DataView(bytes.buffer);
  view.setFloat64(0, now());
  let at = 8;
  for (const { t, key, data } of chunks) {
    view.setFloat64(at, t);
    view.setUint8(at + 8, key ? 1 : 0);
    view.setUint32(at + 9, data.length);
    bytes.set(data, at + CHUNK_HEADER_BYTES);
    at += CHUNK_HEADER_BYTES + data.length;
  }
  return bytes;
}
