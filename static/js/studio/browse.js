// Browse: shows the copies of a live tab, and sends it what the user does on them.

import { notify, notifyOfFailure } from "../notices.js";
import { ask } from "./asking.js";
import { byId, partsOf } from "./elements.js";
import { Frame } from "./frame.js";
import { Gestures } from "./gestures.js";

const POLL_MS = 120;
const IDLE_POLL_MS = 30_000; // The tab closes by itself when nothing is done.

const [root, panel, bar, dialog] = ["browse", "steps", "address-bar", "step"].map(byId);
const { address, back, close, key } = partsOf(bar);
const frame = new Frame(byId("stage"));
const gestures = new Gestures(frame, (done) => send("act", { gestures: done }), () => root.dataset.busy === "false" && state.open);
let [state, shown, timer, turn] = [{}, "", null, 0];
// Set by the studio's Links: the page that the tab comes to is kept at once.
let keepsAtOnce = new URLSearchParams(location.search).has("keep");

function setBusy(busy) {
  root.dataset.busy = busy;
  const advice = state.open ? "Click, type and choose as on the site." : "";
  byId("hint").textContent = busy ? "The site is answering…" : advice;
}

async function send(command, asked = {}) {
  const own = ++turn;
  setBusy(true);
  const headers = { "Content-Type": "application/json", "X-CSRFToken": root.dataset.csrf };
  const response = await fetch(command, { method: "POST", headers, body: JSON.stringify({ copy: shown, ...asked }) }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (answer?.go) return location.assign(answer.go);
  if (!answer?.panel) notifyOfFailure(response?.status);
  else if (answer.error) notify(answer.error, "error");
  if (own === turn) await show(answer?.panel ? answer : state);
}

async function poll() {
  const own = turn;
  const answer = await ask("state");
  if (own !== turn) return;
  if (answer.error) notify(answer.error, "error");
  else await show(answer);
}

async function show(next) {
  const [before, own] = [state, turn];
  state = next;
  clearTimeout(timer);
  if (next.panel !== before.panel) panel.innerHTML = next.panel;
  if (next.address !== before.address && document.activeElement !== address) address.value = next.address;
  [back.disabled, close.disabled, key.disabled] = [!next.canGoBack, !next.open, !next.open];
  if (next.busy) return setBusy(true), (timer = setTimeout(poll, POLL_MS));
  if (next.copy && next.copy !== shown) await load(next.copy, next.address === frame.stage.dataset.address);
  if (own !== turn) return;
  [shown, byId("no-tab").hidden, frame.stage.dataset.address] = [next.copy, Boolean(next.copy), next.address];
  if (keepsAtOnce) {
    keepsAtOnce = false;
    history.replaceState(null, "", location.pathname);
    if (next.copy && !next.needsUser) return send("keep");
  }
  setBusy(false);
  if (next.open) timer = setTimeout(poll, IDLE_POLL_MS);
}

// A page that has only changed stays where the user had scrolled it to.
async function load(copy, isSamePage) {
  const view = frame.iframe.contentWindow;
  const top = isSamePage ? view.scrollY : 0;
  view.location.replace(new URL(`frame?${copy}`, location));
  await new Promise((resolve) => frame.addEventListener("ready", resolve, { once: true }));
  view.scrollTo({ top, behavior: "instant" });
}

function stepOf(button) {
  const { among, number, step } = button.closest("[data-among]")?.dataset ?? {};
  return step ? { among, number: Number(number), step: JSON.parse(step) } : { among };
}

function askAbout(button) {
  const parts = partsOf(dialog);
  const { asks, secret } = button.dataset;
  parts.title.textContent = asks === "edit" ? "Edit the step" : "Inputs";
  for (const one of dialog.querySelectorAll("[data-for]")) one.hidden = one.dataset.for !== asks;
  for (const name of ["control", "value", "name", "values"]) {
    parts[name].value = button.dataset[name] ?? "";
    parts[name].parentElement.hidden ||= !(name in button.dataset) || (name === "value" && secret !== undefined);
  }
  const step = stepOf(button);
  dialog.querySelector("form").onsubmit = ({ submitter }) => {
    const { control, value, name, values } = parts;
    if (submitter.value) send(asks, { ...step, control: control.value, name: name.value, value: (asks === "edit" ? value : values).value });
  };
  dialog.showModal();
}

root.addEventListener("click", (event) => {
  const button = event.target.closest("[data-do], [data-asks], [data-gesture]");
  const { do: command, asks, gesture, question, address: host } = button?.dataset ?? {};
  if (gesture) gestures.finish(JSON.parse(gesture));
  else if (asks) askAbout(button);
  else if (command === "keep" && gestures.hasWaiting) gestures.finish();
  else if (command && (!question || confirm(question))) send(command, { ...stepOf(button), address: host, for_runs: byId("for-runs")?.checked });
});
key.onchange = () => (gestures.finish({ type: "Press", key: key.value }), (key.value = ""));
bar.onsubmit = (event) => {
  event.preventDefault();
  gestures.overlay.element.focus();
  send("open", { address: address.value });
};

show(JSON.parse(byId("state").textContent));
if (!state.open) address.focus();
