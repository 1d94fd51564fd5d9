// Draws the saved labels, and those on their way to being saved.

import { targetOf } from "./selection.js";

export function markOf({ frame, slots }, label) {
  const slot = slots.byId(label.slot); // a slot that another tab has added is not known here
  return { target: targetOf(frame, label), colour: slot?.colour, tag: slot?.key ?? slot?.name, kind: "label" };
}

export function drawLabels(studio) {
  const { frame, overlay, store } = studio;
  const mark = (label, index, all) => {
    const previous = all[index - 1];
    const continues = previous?.slot === label.slot && previous.records.at(-1) === label.records.at(-1);
    return { ...markOf(studio, label), ...(continues && { tag: null }) };
  };
  const draw = () => overlay.show("labels", store.state.labels.map(mark));
  store.addEventListener("change", draw);
  store.addEventListener("status", () => overlay.show("pending", store.pendingMarks));
  const begin = () => {
    const first = frame.element(store.state.labels[0]?.node);
    if (first && first.getBoundingClientRect().bottom * frame.scale > frame.stage.clientHeight) frame.reveal(first);
    draw();
  };
  frame.iframe.addEventListener("load", begin);
  begin();
}
