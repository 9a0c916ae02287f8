// Talks to the server. Every request is short, so no page holds a server thread or one of the browser's connections.

import { $, el, sheet, toast } from "./dom.js";

const OFFLINE = "No connection to flickref. This page will catch up by itself.";
const HIDDEN_EVERY_MS = 2000;
const RETRY_MS = 1000;
const POLL_TIMEOUT_MS = 4000;

class Refused extends Error {}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function answer(response) {
  const value = await response.json().catch(() => ({}));
  if (!response.ok) throw new Refused(value.error ?? `flickref refused that (${response.statusText}).`);
  return value;
}

async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("No connection to flickref. Try again.");
  });
  if (response.status === 401 && (await askForCode())) return request(url, options);
  return answer(response);
}

/** Fetch JSON. It throws an Error whose message is for people. */
export const get = (url) => request(url);

/** Send JSON, or a Blob as it is. It asks for the scorer's code when that is needed, and throws as `get` does. */
export const post = (url, body = {}, method = "POST") =>
  request(url, { method, body: body instanceof Blob ? body : JSON.stringify(body) });

/** Wait for a request, and show its refusal. Gives the answer, or null. */
export const attempt = (pending) =>
  pending.catch((error) => {
    toast(error.message);
    return null;
  });

export function askForCode() {
  return new Promise((resolve) => {
    const code = el("input", { inputmode: "numeric", autocomplete: "one-time-code", required: true, autofocus: true });
    const onsubmit = async (event) => {
      event.preventDefault();
      if (await attempt(post("/scorer", { code: code.value }))) dialog.close("scorer");
    };
    const label = el("label", {}, "Scorer's code", code);
    const dialog = sheet(
      "Keep score from here",
      el(
        "p",
        { class: "muted" },
        "Anyone may watch. To change things or see the camera, enter the code that the laptop shows under Phones.",
      ),
      el("form", { class: "stack", onsubmit }, label, el("button", { class: "primary" }, "Unlock")),
    );
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "scorer"));
  });
}

/**
 * Call `onChange(value)` whenever the JSON at `url` changes. A route that gives a `version` is sent it back, and may
 * answer 204. Returns a function that asks again at once.
 */
export function poll(url, onChange, everyMs = 250) {
  let last = { text: "", version: "" };
  let wake = () => {};
  async function ask() {
    const address = new URL(url, location);
    if (last.version) address.searchParams.set("version", last.version);
    const response = await fetch(address, { signal: AbortSignal.timeout(POLL_TIMEOUT_MS) });
    if (!response.ok) await answer(response);
    return response.status === 204 ? last.text : response.text();
  }
  (async () => {
    for (;;) {
      const woken = new Promise((resolve) => (wake = resolve));
      const text = await ask().catch((error) => {
        $("#offline").textContent = error instanceof Refused ? error.message : OFFLINE;
        return null;
      });
      $("#offline").hidden = text !== null;
      if (text !== null && text !== last.text) {
        const value = JSON.parse(text);
        last = { text, version: value.version };
        queueMicrotask(() => onChange(value)); // so that a fault in drawing doesn't end the polling
      }
      await Promise.race([woken, pause(text === null ? RETRY_MS : document.hidden ? HIDDEN_EVERY_MS : everyMs)]);
    }
  })();
  document.addEventListener("visibilitychange", () => wake());
  return () => wake();
}
