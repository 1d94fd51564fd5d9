// Draws the labels, those on their way to being saved, the suggestions and the rejections.

import { targetOf } from "./selection.js";

export function markOf({ frame, slots }, value, kind) {
  const slot = slots.byId(value.slot);
  return { target: targetOf(frame, value.place), colour: slot?.colour, tag: slot?.key ?? slot?.name, kind };
}

export const trustIn = ({ confidence }) => (confidence >= 0.6 ? "high" : confidence >= 0.35 ? "medium" : "low");

export function drawLabels(studio) {
  const { frame, overlay, store } = studio;

  // A run of one slot's values has one tag, and a place with two slots has both.
  function marks(values, kindOf) {
    const first = new Map();
    return values.map((value, index) => {
      const mark = markOf(studio, value, kindOf(value));
      const [previous, place] = [values[index - 1], `${value.place.node} ${value.place.attribute ? "" : (value.place.before ?? "")}`];
      if (previous?.slot === value.slot && previous.records.at(-1) === value.records.at(-1)) return { ...mark, tag: null };
      if (!first.has(place)) return first.set(place, mark).get(place);
      first.get(place).tag += ` ${mark.tag}`;
      return { ...mark, kind: `${mark.kind} second`, tag: null };
    });
  }

  function draw() {
    const { labels, suggestions, rejected } = store.state;
    overlay.show("suggestions", marks(suggestions, (one) => `suggestion ${trustIn(one)}`));
    overlay.show("rejected", rejected.map((one) => markOf(studio, one, "rejected")));
    overlay.show("labels", marks(labels, () => "label"));
  }

  store.addEventListener("change", draw);
  store.addEventListener("status", () => overlay.show("pending", store.pendingMarks));
  frame.whenReady(draw);
}
