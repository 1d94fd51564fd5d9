// The pointer in the page: hovering shows what a click would do, and dragging selects a part of a text.

import { pickAt, pickBetween } from "./selection.js";

const SLACK = 5; // How far a click may wander before it is a drag.

export function followPointer({ frame, overlay, cursor, actions, inspector }) {
  const surface = overlay.element;
  let pressed = null;
  let last = null;

  function picked(event) {
    const point = overlay.pointOf(event);
    if (pressed && Math.hypot(point.x - pressed.point.x, point.y - pressed.point.y) > SLACK) pressed.dragging = true;
    const part = pressed?.dragging && pickBetween(frame, pressed.caret, frame.caretAt(point), { exact: event.shiftKey });
    return part ? { ...part, dragged: true } : pickAt(frame, point, { whole: event.shiftKey });
  }

  surface.addEventListener("pointermove", (event) => cursor.hover(picked((last = event))));
  surface.addEventListener("pointerleave", () => cursor.hover(null));
  frame.addEventListener("move", () => cursor.hovered && cursor.hover(picked(last)));

  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const point = overlay.pointOf(event);
    pressed = { point, caret: frame.caretAt(point) };
    surface.setPointerCapture(event.pointerId);
  });
  surface.addEventListener("pointercancel", () => (pressed = null));
  surface.addEventListener("click", (event) => {
    const pick = picked(event);
    pressed = null;
    if (!pick || (event.detail > 1 && !pick.dragged)) return; // a double click would label and unlabel
    if (event.altKey) return actions.rejectCurrent(pick);
    if (!pick.dragged || actions.tool) return actions.press(pick);
    cursor.select(pick, { reveal: false });
    actions.label(pick);
  });
  surface.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    pressed = null;
    inspector.open(event.button === 2 ? picked(event) : cursor.current);
  });
}
