// What every page does: it sends forms without leaving, opens sheets, and redraws itself from the server.
//
//   <form method="post">   is sent once for each tap. A refusal is shown in it, and what was typed stays.
//   data-stay              on a button or a form: its sheet stays open, and is redrawn.
//   data-repeat            on a button: a double click counts twice.
//   data-confirm="Sure?"   on a button: asks first.
//   data-chooses           on a field inside an option: typing in it chooses that option.
//   <form data-filter>     redraws the page at each change, and keeps its fields in the address.
//   <a data-sheet>         shows its page over this one; data-open="ID" shows a <dialog> of this page.
//   <main data-poll="MS">  redraws the page that often. data-keep leaves an element alone.
//   <some-element>         loads elements/some-element.js.

import { redraw } from "./redraw.js";
import { fetchPage, newKey, pause, Question, Refused, send } from "./server.js";

const TOAST_MS = 7000;
const CARRIED = "flickref message";
const HIDDEN_POLL_MS = 2000;
const POLL_TIMEOUT_MS = 4000;

const main = document.querySelector("main");
const topSheet = () => [...document.querySelectorAll("dialog[open]")].at(-1);

/** A fetched sheet leaves the page at once. Its "close" event comes a frame later, and its fields would linger. */
function closeSheet(dialog) {
  dialog?.close();
  if (dialog?.dataset.url) dialog.remove();
}

function loadElements() {
  for (const { localName } of document.querySelectorAll(":not(:defined)")) import(`./elements/${localName}.js`);
}

/** Right-to-left names would turn round the numbers beside them. `webui/bidi.py` does the same for pages. */
const isolated = (text) => text.replace(/[\u0590-\u08ff]+(?: [\u0590-\u08ff]+)*/g, "\u2068$&\u2069");

export function toast(message, undo) {
  const note = Object.assign(document.createElement("div"), { className: "toast", textContent: isolated(message) });
  if (undo) {
    const button = Object.assign(document.createElement("button"), { textContent: "Undo", formAction: undo });
    button.setAttribute("form", "act");
    button.dataset.stay = "";
    note.append(button);
  }
  document.querySelector(".toast")?.remove();
  (topSheet() ?? document.querySelector("#toasts")).append(note); // a sheet would cover the page's own place
  setTimeout(() => note.remove(), TOAST_MS);
}

let [asked, shown] = [0, 0];

/** Redraw the page from the server. An answer that a later one has overtaken is dropped. */
export async function refresh(options) {
  const number = ++asked;
  const page = await fetchPage(location.href, options).catch(() => undefined);
  document.querySelector("#offline")?.toggleAttribute("hidden", page !== undefined);
  if (!page || number < shown) return;
  shown = number;
  document.title = page.title;
  redraw(main, page.querySelector("main"));
  loadElements();
  document.dispatchEvent(new Event("redrawn"));
}

async function poll() {
  for (;;) {
    await pause(document.hidden ? HIDDEN_POLL_MS : Number(main.dataset.poll ?? 500));
    if (main.dataset.poll) await refresh({ version: main.dataset.version, timeoutMs: POLL_TIMEOUT_MS });
  }
}

/** Show the page at `url` as a sheet: a new one, or in place of what `dialog` shows. */
export async function openSheet(url, dialog) {
  const page = await fetchPage(url).catch(() => null);
  const body = page?.querySelector("[data-sheet-body]");
  if (!body) {
    closeSheet(dialog);
    if (page?.querySelector("main [data-unlock]")) return document.querySelector("#unlock").showModal();
    return dialog ? undefined : toast(page?.querySelector("h1").textContent ?? "No connection to flickref. Try again.");
  }
  if (dialog) redraw(dialog.firstElementChild, body);
  else if (topSheet()?.dataset.url !== url) {
    const sheet = document.body.appendChild(document.createElement("dialog"));
    sheet.append(body);
    sheet.dataset.url = url;
    sheet.ariaLabel = body.querySelector("h2").textContent;
    sheet.addEventListener("close", () => sheet.remove());
    sheet.showModal();
  }
  loadElements();
}

/** Carry out the server's answer to a change. */
export async function follow({ message, to, undo }) {
  if (to) {
    if (message) sessionStorage.setItem(CARRIED, JSON.stringify([message, undo]));
    return location.assign(to);
  }
  const sheets = [...document.querySelectorAll("dialog[open][data-url]")];
  await Promise.all([refresh(), ...sheets.map((sheet) => openSheet(sheet.dataset.url, sheet))]);
  if (message) toast(message, undo);
}

function showRefusal(form, message) {
  if (form.hidden || !form.querySelector("input:not([type=hidden], [type=file]), textarea")) return toast(message);
  const note = Object.assign(document.createElement("p"), { className: "notice refusal", textContent: message });
  note.setAttribute("role", "alert");
  const save = [...form.children].findLast((child) => child.localName === "button");
  form.insertBefore(note, save ?? null);
  note.scrollIntoView({ block: "center" });
}

const unanswered = new WeakMap(); // by button: the request that got no answer, whose key a second try must use
const busy = new WeakSet();

/** Send a form, and put to the person each warning that the server answers with. Gives nothing if they decline. */
async function sendAgreed(url, body, key) {
  try {
    return await send(url, body, { key });
  } catch (error) {
    if (!(error instanceof Question) || body.getAll("agreed").includes(error.message)) throw error;
    if (!confirm(`${error.message}\n\nGo ahead?`)) return;
    body.append("agreed", error.message);
    return sendAgreed(url, body, key);
  }
}

async function submit(form, button) {
  const control = button ?? form;
  const url =
    control.getAttribute("formaction") ?? form.getAttribute("action") ?? control.closest("dialog")?.dataset.url;
  const repeats = control.hasAttribute("data-repeat");
  if ((busy.has(control) && !repeats) || (control.dataset.confirm && !confirm(control.dataset.confirm))) return;
  const request = `${url} ${button?.value}`;
  const key = unanswered.get(control)?.request === request ? unanswered.get(control).key : newKey();
  unanswered.delete(control);
  const sheet = control.closest("[data-stay]") ? null : control.closest("dialog");
  const body = new FormData(form, button);
  form.querySelector(".refusal")?.remove();
  busy.add(control);
  control.ariaBusy = "true";
  try {
    const reply = await sendAgreed(url ?? location.href, body, key);
    if (!reply) return;
    if (!reply.to) {
      closeSheet(sheet);
      form.reset();
    }
    await follow(reply);
    if (reply.to) await pause(TOAST_MS); // the button stays busy while the next page loads
  } catch (error) {
    if (!(error instanceof Refused)) unanswered.set(control, { request, key });
    else if (form.hidden) await refresh(); // a button is refused when the page is behind the match
    showRefusal(form, error.message);
  } finally {
    busy.delete(control);
    control.ariaBusy = null;
    for (const input of form.querySelectorAll("[data-send]")) input.value = "";
  }
}

addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  event.preventDefault();
  if (event.target.getAttribute("method") === "post") submit(event.target, event.submitter);
});

addEventListener("change", ({ target }) => {
  if (target.matches("[data-send]") && target.value) target.form.requestSubmit();
  if (!target.form?.matches("[data-filter]")) return;
  const fields = [...new FormData(target.form)].filter(([, value]) => value);
  history.replaceState(null, "", `?${new URLSearchParams(fields)}${location.hash}`);
  refresh();
});

// The first click of a double click changes what lies under the pointer, so the second must not act on that.
let lastActed = false;
addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && lastActed) {
      event.preventDefault();
      event.stopPropagation();
    } else
      lastActed = Boolean(event.target.closest("button:not([type=button], [data-repeat]), [data-sheet], [data-open]"));
  },
  { capture: true },
);

addEventListener("click", (event) => {
  const on = (selector) => event.target.closest(selector);
  if (on("a[data-sheet]")) {
    event.preventDefault();
    if (on("[data-replace]")) closeSheet(on("dialog"));
    openSheet(on("a[data-sheet]").getAttribute("href"));
  } else if (on("[data-open]")) {
    closeSheet(on("dialog"));
    document.getElementById(on("[data-open]").dataset.open).showModal();
  } else if (on("[data-close]")) {
    if (on("dialog")) closeSheet(on("dialog"));
    else history.back();
  } else if (on("[data-step]")) {
    const input = on(".stepper").querySelector("input");
    input.stepUp(Number(on("[data-step]").dataset.step));
    input.dispatchEvent(new Event("input", { bubbles: true }));
  } else if (on("[data-print]")) print();
});

// A tap outside a sheet closes it, unless something has been typed or chosen in it.
const edited = new WeakSet();
addEventListener("input", ({ target }) => {
  if (target.form && target.closest("dialog")) edited.add(target.closest("dialog"));
  if (target.matches("[data-chooses]")) target.closest(".option").querySelector("[type=radio]").checked = true;
});
addEventListener("mousedown", ({ target, detail }) => {
  if (target.localName === "dialog" && detail < 2 && !edited.has(target)) closeSheet(target);
});

// Back may bring a page out of the browser's memory, as it was when it was left.
addEventListener("pageshow", ({ persisted }) => persisted && refresh());

loadElements();
poll();
const carried = JSON.parse(sessionStorage.getItem(CARRIED));
sessionStorage.removeItem(CARRIED);
if (carried) toast(...carried);
