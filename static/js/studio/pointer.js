// Hovering outlines what a click would label. A click labels it or, if it has the slot already, takes the label off.

import { notify } from "../notices.js";
import { numberOf } from "./frame.js";
import { contains, pick, targetOf } from "./selection.js";

export function followPointer(studio) {
  const { frame, overlay, slots, store } = studio;
  const hint = document.getElementById("hint");
  const advice = hint.textContent;
  let last = null;

  function picked(event) {
    const found = pick(frame, overlay.pointOf(event), { whole: event.shiftKey });
    return found && slots.current ? asTheSlotIsRead(found, slots.current, store.state) : found;
  }

  // The slot's label on the very text or element that is under the pointer.
  function labelAt(event, found, slot, state) {
    const point = overlay.pointOf(event);
    return state.labels.find(
      (label) =>
        label.slot === slot.id &&
        label.node === found.place.node &&
        (label.offset === null || frame.rectangles(targetOf(frame, label)).some((box) => contains(box, point))),
    );
  }

  function hover(event) {
    last = event;
    const found = event && picked(event);
    const slot = slots.current;
    const verb = found && slot && labelAt(event, found, slot, store.state) ? "Remove " : "";
    overlay.show("hover", found ? [{ target: found.target, colour: slot?.colour, tag: slot && verb + slot.name, kind: "hover" }] : []);
    const more = found?.place.quote ? "Shift takes the whole element · " : "";
    hint.textContent = found ? `${more}${found.text.replace(/\s+/g, " ").trim().slice(0, 300)}` : advice;
  }

  overlay.element.addEventListener("pointermove", hover);
  overlay.element.addEventListener("pointerleave", () => hover(null));
  for (const [source, type] of [[frame, "move"], [slots, "change"], [store, "change"]]) {
    source.addEventListener(type, () => hover(last));
  }

  overlay.element.addEventListener("click", (event) => {
    const found = picked(event);
    const slot = slots.current;
    if (!slot) return notify("Name a slot first, in the box on the right.");
    if (!found || event.detail > 1) return; // a double click would label and unlabel
    const label = labelAt(event, found, slot, store.state);
    if (label) return store.send([{ type: "RemoveLabel", label: label.id }]);
    const mark = { target: found.target, colour: slot.colour, kind: "pending" };
    store.send([{ type: "AddLabel", slot: slot.id, place: found.place }], [mark]);
  });
}

// A slot of addresses takes the link. One whose newest label is an attribute takes that attribute again.
function asTheSlotIsRead(found, slot, state) {
  const element = found.target.commonAncestorContainer ? null : found.target;
  const newest = state.labels.filter((label) => label.slot === slot.id).sort((one, other) => other.id - one.id)[0];
  const attribute = newest ? newest.attribute : slot.datatype === "url" && !found.place.attribute && "href";
  // The displayed copy keeps no addresses, so a link is known by its tag.
  const holder = attribute === "href" ? element?.closest("a") : attribute && element?.hasAttribute(attribute) && element;
  if (!holder || attribute === found.place.attribute) return found;
  const text = attribute === "href" ? "the link’s address" : holder.getAttribute(attribute);
  return { place: { node: numberOf(holder), attribute }, target: holder, text };
}
