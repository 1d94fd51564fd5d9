// The records on the right, which the server renders, and the other controls that follow the page's state.

import { markOf } from "./labels.js";

const STATES = { unlabelled: "Not labelled", started: "Started", recheck: "Check new slots", complete: "Complete" };

export function showPanel(studio) {
  const { frame, overlay, slots, store } = studio;
  const panel = document.getElementById("records");
  const [undo, redo] = ["undo", "redo"].map((id) => document.getElementById(id));
  const listed = document.querySelector(".page-list [aria-current] .state");
  let known = new Set(store.state.labels.map((label) => label.id));

  function render() {
    const { state } = store;
    const [scrolled, focused] = [panel.querySelector(".records")?.scrollTop ?? 0, document.activeElement.id];
    panel.innerHTML = state.panel;
    panel.querySelector(".records").scrollTop = scrolled;
    if (focused) document.getElementById(focused)?.focus();
    const added = state.labels.find((label) => !known.has(label.id));
    panel.querySelector(`[data-label="${added?.id}"]`)?.scrollIntoView({ block: "nearest" });
    known = new Set(state.labels.map((label) => label.id));
    undo.disabled = !state.canUndo;
    redo.disabled = !state.canRedo;
    listed.dataset.state = state.state;
    listed.textContent = STATES[state.state];
    overlay.show("lit", []);
  }

  function labelsUnder(target) {
    const { label, record } = target.closest("[data-label], [data-record]")?.dataset ?? {};
    return store.state.labels.filter((one) => one.id === Number(label) || one.records.includes(Number(record)));
  }

  function light(event) {
    const lit = (label) => ({ ...markOf(studio, label), kind: "lit", tag: null });
    overlay.show("lit", labelsUnder(event.target).map(lit));
  }

  panel.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    const { change, attribute, complete } = button?.dataset ?? {};
    if (change) store.send([{ ...JSON.parse(change), ...(attribute && { attribute }) }]);
    else if (complete) store.send([{ type: "SetComplete", complete: complete === "true", slots: slots.all.map((slot) => slot.id) }]);
    else if (button?.matches(".quote")) frame.reveal(frame.element(labelsUnder(button)[0].node));
  });
  panel.addEventListener("pointerover", light);
  panel.addEventListener("focusin", light);
  panel.addEventListener("pointerleave", () => overlay.show("lit", []));
  undo.addEventListener("click", () => store.send({ type: "Travel", by: -1 }));
  redo.addEventListener("click", () => store.send({ type: "Travel", by: 1 }));
  store.addEventListener("change", render);
  render();
  listed.scrollIntoView({ block: "center" });
}
