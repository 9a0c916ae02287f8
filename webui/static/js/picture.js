// A board's live picture, fetched one JPEG at a time, with the reading drawn over it.

import { el, fill, svg } from "./dom.js";
import { reading } from "./drawing.js";
import { pause } from "./net.js";
import { boardBox } from "./replay.js";

const EVERY_MS = 90; // a little faster than previews are made
const STILL_AFTER = 1; // answers in a row with no new picture, which mean that nothing moves
const STILL_MS = 300;
const RETRY_MS = 1000;
const TIMEOUT_MS = 4000;

/** Gives `show(state, scene)` to call when the board's state changes, and `still()` for the picture's address. */
export function livePicture(node, number, everyMs = EVERY_MS) {
  const [canvas, overlay] = [
    el("canvas", { role: "img", "aria-label": "The live picture" }),
    svg("svg", { "aria-hidden": true }),
  ];
  node.prepend(canvas, overlay);
  const pen = canvas.getContext("2d");
  let [bitmap, version, size, box, misses] = [null, "", null, null, 0];

  function paint() {
    if (!bitmap) return;
    // The canvas is the whole pane, and the picture is placed in it just as the overlay's viewBox is.
    const [width, height] = [node.clientWidth, node.clientHeight].map((px) => Math.round(px * devicePixelRatio));
    const whole = size ?? [bitmap.width, bitmap.height];
    const [left, top, across, down] = box ?? [0, 0, ...whole];
    const scale = Math.min(width / across, height / down);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const corner = [width / 2 - (left + across / 2) * scale, height / 2 - (top + down / 2) * scale];
    pen.clearRect(0, 0, width, height);
    pen.drawImage(bitmap, ...corner, whole[0] * scale, whole[1] * scale);
  }

  /** Gives how long to wait before asking again. */
  async function fetchOne() {
    if (document.hidden) return STILL_MS;
    const response = await fetch(`/boards/${number}/picture?version=${version}`, {
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!response.ok) return RETRY_MS;
    if (response.status === 204) return ++misses > STILL_AFTER ? Math.max(everyMs, STILL_MS) : everyMs;
    const fresh = await createImageBitmap(await response.blob());
    bitmap?.close();
    [bitmap, version, misses] = [fresh, response.headers.get("Picture-Version"), 0];
    paint();
    return everyMs;
  }

  new ResizeObserver(paint).observe(node);
  (async () => {
    do await pause(await fetchOne().catch(() => RETRY_MS));
    while (node.isConnected);
  })();

  function show({ match, activity }, scene) {
    const mesh = activity === "searching" ? null : match.mesh;
    const viewBox = mesh && boardBox(match, mesh);
    [size, box] = [mesh?.size_px, viewBox?.split(" ").map(Number)];
    if (mesh) overlay.setAttribute("viewBox", viewBox);
    fill(overlay, mesh && reading(match, mesh, scene));
    paint();
  }

  function still() {
    if (!bitmap) return null;
    const whole = el("canvas", { width: bitmap.width, height: bitmap.height });
    whole.getContext("2d").drawImage(bitmap, 0, 0);
    return whole.toDataURL("image/jpeg");
  }

  return { show, still };
}
