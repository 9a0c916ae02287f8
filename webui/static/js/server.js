// Talks to the server. Every request is short, so no page holds a server thread or one of the browser's connections.

const NO_CONNECTION = "No connection to flickref. Try again: it will count only once.";
const RETRY_AFTER_MS = [300, 1000];

export class Refused extends Error {}

/** The server will make the change only if the person agrees to this warning. */
export class Question extends Refused {}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

async function answer(response) {
  if (response.ok) return response.json();
  if (response.status === 401) document.querySelector("#unlock")?.showModal();
  const { error, question } = await response.json().catch(() => ({}));
  if (question) throw new Question(error);
  throw new Refused(error ?? `flickref could not do that (${response.statusText}).`);
}

/** Fetch JSON. It throws an Error whose message is for people. */
export const get = (url) =>
  fetch(url).then(answer, () => {
    throw new Error("No connection to flickref. Try again.");
  });

/** Send a change. A lost request or reply is sent again under the same key, which the server carries out once. */
export async function send(url, body, { key = newKey(), method = "POST" } = {}) {
  for (const wait of [0, ...RETRY_AFTER_MS]) {
    if (wait) await pause(wait);
    try {
      return await answer(await fetch(url, { method, body, headers: { "Idempotency-Key": key } }));
    } catch (error) {
      if (error instanceof Refused) throw error;
    }
  }
  throw new Error(NO_CONNECTION);
}

/** Fetch a page. Gives its document, or null if `version` is still current. */
export async function fetchPage(url, { version, timeoutMs = 20000 } = {}) {
  const headers = { Accept: "text/html", ...(version && { "Known-Version": version }) };
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(timeoutMs) });
  if (response.status === 204) return null;
  if (response.status === 429 || response.status >= 500) throw new Error(response.statusText);
  if (response.redirected && url === location.href) history.replaceState(null, "", response.url);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}
