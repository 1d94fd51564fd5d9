// Saves the changes on the Slots screen: one at a time, in order, and each with no field but its own.

import { holdLeaving } from "./leaving.js";
import { morphChildren, storedValue } from "./morph.js";
import { notify, notifyOfFailure } from "./notices.js";

const editor = document.getElementById("slots");
const headers = { ...JSON.parse(document.body.getAttribute("hx-headers")), "HX-Request": "true" };
const waiting = [];
const notices = new WeakMap(); // By field or form, what the server last said of it.
const leaving = holdLeaving(() => waiting.length > 0);

function send(source, address, body) {
  editor.toggleAttribute("data-saving", true);
  if (waiting.push({ source, address, body }) === 1) flush();
}

async function flush() {
  while (waiting.length) {
    if (!(await save(waiting[0]))) leaving.drop();
    waiting.shift();
  }
  editor.removeAttribute("data-saving");
  leaving.release();
}

// Resolves to whether the change was made.
async function save({ source, address, body }) {
  const response = await fetch(address, { method: "POST", headers, body }).catch(() => null);
  const html = response?.ok && (await response.text().catch(() => null));
  const screen = html && new DOMParser().parseFromString(html, "text/html");
  const said = screen ? [...screen.getElementById("notices").children] : [];
  const made = Boolean(screen) && !said.some((toast) => toast.matches(".error"));
  if (response?.status === 401) notify("That was not saved: you are signed out. Sign in again in another tab.", "error");
  else if (!screen) notifyOfFailure(response?.ok ? 0 : response?.status);
  for (const toast of notices.get(source) ?? []) toast.remove();
  notices.set(source, said);
  document.getElementById("notices").append(...said);
  if (screen) show(screen.getElementById("slots"));
  if (made || !source.matches("form")) settle(source, body);
  return made;
}

// The fields that were sent show what is stored, be that the new value or the old, unless they were changed again.
// A form's menu then closes.
function settle(source, body) {
  const fields = source.matches("form") ? [...source.querySelectorAll("input:not([type=hidden])")] : [source];
  const sent = fields.filter((field) => field.value === body.get(field.name));
  for (const field of sent) if (field.value !== storedValue(field)) field.value = storedValue(field);
  if (sent.length === fields.length) source.closest(":popover-open")?.hidePopover();
}

// A field with a change under way keeps its value, even where that is again the one that was stored before.
function show(fresh) {
  const fields = waiting.map((one) => one.source).filter((one) => !one.matches("form"));
  const values = fields.map((field) => field.value);
  morphChildren(editor, fresh);
  for (const [at, field] of fields.entries()) if (field.value !== values[at]) field.value = values[at];
}

function saveField(field) {
  send(field, field.closest("[data-address]").dataset.address, new URLSearchParams({ [field.name]: field.value }));
}

editor.addEventListener("change", ({ target }) => target.closest("[data-address]") && saveField(target));

editor.addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.target, event.target.action, new URLSearchParams(new FormData(event.target, event.submitter)));
});

addEventListener("beforeunload", (event) => waiting.length && event.preventDefault());

// A field may have been changed before this script came.
for (const field of editor.querySelectorAll("[data-address] :is(input, select)")) {
  const isTyping = field === document.activeElement && field.matches("input");
  if (!isTyping && field.value !== storedValue(field)) saveField(field);
}
