// Compresses the frames, as well as the Wi-Fi allows.

const CODECS = [
  { name: "h264", config: { codec: "avc1.42001f", avc: { format: "annexb" } } },
  { name: "vp8", config: { codec: "vp8" } },
];
// A blurred disc can still be followed, and a missed one can't: so the frame rate is the last thing to go.
const QUALITIES = [
  { bitrate: 4e6, framerate: 30 },
  { bitrate: 2.5e6, framerate: 30 },
  { bitrate: 1.5e6, framerate: 30 },
  { bitrate: 0.8e6, framerate: 30 },
  { bitrate: 0.4e6, framerate: 15 },
];
const MOST_PIXELS = 1280 * 720;
const KEY_FRAME_S = 1;
const MOST_QUEUED = 30; // frames that wait for a phone too slow to encode them all
const SILENT_S = 3; // an encoder that gives nothing back for this long has failed
const BACKED_UP_S = 1;
const CLEAR_S = 0.4;
const CLEAR_CHECKS = 15;

// Safari encodes nothing in real time unless both rates are stated.
const configOf = (codec, quality, size) => ({ ...codec.config, ...quality, ...size, latencyMode: "realtime" });

/** The codecs that this browser can encode, the best first. */
export async function usableCodecs() {
  if (!window.VideoEncoder) return [];
  const tried = CODECS.map((codec) => configOf(codec, QUALITIES[0], { width: 1280, height: 720 }));
  const answers = await Promise.allSettled(tried.map((config) => VideoEncoder.isConfigSupported(config)));
  return CODECS.filter((_, index) => answers[index].value?.supported);
}

/** Chooses the quality from how the uploads are getting on. */
export class QualityControl {
  #level = 0;
  #waitingS = 0;
  #growing = 0;
  #clear = 0;

  get quality() {
    return QUALITIES[this.#level];
  }

  /** Call once a second. In a stall nothing is `getting through`, and worse pictures would not help. */
  check(waitingS, gettingThrough) {
    this.#growing = gettingThrough && waitingS > Math.max(BACKED_UP_S, this.#waitingS) ? this.#growing + 1 : 0;
    this.#clear = waitingS < CLEAR_S ? this.#clear + 1 : 0;
    this.#waitingS = waitingS;
    const step = this.#growing >= 2 ? 1 : this.#clear >= CLEAR_CHECKS ? -1 : 0;
    if (!step) return;
    this.#level = Math.min(Math.max(this.#level + step, 0), QUALITIES.length - 1);
    this.#growing = this.#clear = 0;
  }
}

export class Encoder {
  #codecs;
  #onChunk;
  #encoder;
  #config;
  #keyT = -Infinity;
  #lastT = -Infinity;
  #unansweredT; // of the first frame that has gone in since anything came out

  constructor(codecs, onChunk) {
    this.#codecs = [...codecs];
    this.#onChunk = onChunk;
  }

  encode(frame, quality) {
    const t = frame.timestamp / 1e6;
    if (t - this.#unansweredT > SILENT_S) this.#giveUp();
    const thinned = quality.framerate < QUALITIES[0].framerate && t - this.#lastT < 0.75 / quality.framerate;
    if (thinned || this.#encoder?.encodeQueueSize > MOST_QUEUED) return;
    if (this.#encoder?.state !== "configured") this.#start();
    const config = configOf(this.#codecs[0], quality, sizeFor(frame));
    if (JSON.stringify(config) !== this.#config) {
      this.#encoder.configure(config);
      this.#config = JSON.stringify(config);
      this.#keyT = -Infinity;
    }
    const keyFrame = t - this.#keyT >= KEY_FRAME_S;
    this.#encoder.encode(frame, { keyFrame });
    this.#lastT = t;
    this.#unansweredT ??= t;
    if (keyFrame) this.#keyT = t;
  }

  /** The system takes an encoder away from a locked phone. A codec that has never worked gives way to the next. */
  #giveUp() {
    if (this.#encoder?.state === "configured") this.#encoder.close();
    this.#encoder = this.#unansweredT = undefined;
    this.#codecs.push(this.#codecs.shift());
  }

  #start() {
    const codec = this.#codecs[0];
    this.#config = undefined;
    this.#encoder = new VideoEncoder({
      output: (chunk) => {
        this.#codecs = [codec];
        this.#unansweredT = undefined;
        const data = new Uint8Array(chunk.byteLength);
        chunk.copyTo(data);
        this.#onChunk({ t: chunk.timestamp / 1e6, key: chunk.type === "key", codec: codec.name, data });
      },
      error: () => this.#giveUp(),
    });
  }
}

function sizeFor({ displayWidth, displayHeight }) {
  const scale = Math.min(1, Math.sqrt(MOST_PIXELS / (displayWidth * displayHeight)));
  const step = scale < 1 ? 16 : 2; // the codec's limit counts whole blocks
  const fitted = (side) => step * Math.floor((side * scale) / step);
  return { width: fitted(displayWidth), height: fitted(displayHeight) };
}
