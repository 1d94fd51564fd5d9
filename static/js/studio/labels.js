// Draws the saved labels, and those on their way to being saved.

import { targetOf } from "./selection.js";

export function markOf({ frame, slots }, label) {
  const slot = slots.byId(label.slot); // a slot that another tab has added is not known here
  return { target: targetOf(frame, label), colour: slot?.colour, tag: slot?.key ?? slot?.name, kind: "label" };
}

export function drawLabels(studio) {
  const { frame, overlay, store } = studio;
  const draw = () => overlay.show("labels", store.state.labels.map((label) => markOf(studio, label)));
  store.addEventListener("change", draw);
  store.addEventListener("status", () => overlay.show("pending", store.pendingMarks));
  frame.iframe.addEventListener("load", draw);
  draw();
}
