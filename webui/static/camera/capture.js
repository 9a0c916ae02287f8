// The phone's camera, as upright frames with their times of capture.

const WISHES = { width: 1280, height: 720, frameRate: 30 };
const FRAME_S = 1 / 30;
const STOPPED_S = 3; // with no frame for this long, the camera is opened again
const SLIPPED_S = 2;

/** The page's clock, in seconds. */
export const now = () => performance.now() / 1000;

/** The phone's cameras. Their labels are known only once one has been opened. */
export const lenses = async () =>
  (await navigator.mediaDevices.enumerateDevices()).filter(({ kind, label }) => kind === "videoinput" && label);

/** Open the camera with this label, or else the browser's choice of rear camera, which may be the ultra-wide one. */
async function openLens(label) {
  const usual = () => navigator.mediaDevices.getUserMedia({ video: { ...WISHES, facingMode: "environment" } });
  const stream = await usual();
  const [track] = stream.getVideoTracks();
  const lens = (await lenses()).find((each) => each.label === label); // its id may change between visits
  if (!lens || track.label === label) return stream;
  track.stop(); // a phone runs one camera at a time
  return navigator.mediaDevices.getUserMedia({ video: { ...WISHES, deviceId: { exact: lens.deviceId } } }).catch(usual);
}

export class Capture {
  /** The label of the camera to open next. */
  wantedLens;
  #video;
  #onFrame;
  #canvas = document.createElement("canvas");
  #track;
  #opening = false;
  #offset;
  #lastT = 0;
  #arrived = 0;

  /** `onFrame` is given each VideoFrame, stamped by `now`, and must not keep it. */
  constructor(video, onFrame) {
    this.#video = video;
    this.#onFrame = onFrame;
  }

  /** Locking the screen, or another app taking the camera, can end it for good. */
  get stopped() {
    return !this.#opening && !document.hidden && now() - this.#arrived > STOPPED_S;
  }

  /** The label of the camera that is open. */
  get lens() {
    return this.#track?.label;
  }

  async open() {
    this.close();
    this.#opening = true;
    try {
      const stream = await openLens(this.wantedLens);
      [this.#track] = stream.getVideoTracks();
      this.#offset = undefined;
      this.#video.srcObject = stream;
      this.#video.play().catch(() => {}); // a camera that stays dark is noticed by `stopped`
      if (window.MediaStreamTrackProcessor) this.#readTrack(this.#track);
      else this.#watchVideo(this.#track);
    } finally {
      this.#opening = false;
      this.#arrived = now();
    }
  }

  close() {
    this.#track?.stop();
    this.#track = undefined;
  }

  async #readTrack(track) {
    const reader = new MediaStreamTrackProcessor({ track, maxBufferSize: 10 }).readable.getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      const frame = read.value;
      const turned = frame.rotation || frame.flip;
      this.#give(turned ? this.#drawn(frame, frame.displayWidth, frame.displayHeight) : frame, frame.timestamp / 1e6);
      frame.close();
    }
  }

  #watchVideo(track) {
    this.#video.requestVideoFrameCallback((_, { captureTime, presentationTime }) => {
      if (track !== this.#track) return;
      this.#watchVideo(track);
      const { videoWidth, videoHeight } = this.#video;
      if (videoWidth)
        this.#give(this.#drawn(this.#video, videoWidth, videoHeight), (captureTime ?? presentationTime) / 1e3);
    });
  }

  /** An encoder ignores which way the phone is turned, but drawing obeys it. */
  #drawn(picture, width, height) {
    if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
    this.#canvas.getContext("2d", { alpha: false }).drawImage(picture, 0, 0, width, height);
    return this.#canvas;
  }

  /** The camera's clock spaces the frames. It is set by the page's whenever it starts, or has stood still. */
  #give(picture, cameraS) {
    this.#arrived = now();
    const t = cameraS + this.#offset;
    if (!(t > this.#lastT && t > now() - SLIPPED_S)) this.#offset = Math.max(now(), this.#lastT + FRAME_S) - cameraS;
    this.#lastT = cameraS + this.#offset;
    const frame = new VideoFrame(picture, { timestamp: Math.round(this.#lastT * 1e6) });
    this.#onFrame(frame);
    frame.close();
  }
}
