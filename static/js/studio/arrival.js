// Where a page opens: at the node in the address, where the user left it, or at its first value.

import { isPart, pickOfElement, pickOfPlace, targetOf } from "./selection.js";

export function arrive({ frame, overlay, cursor, slots, store, links }) {
  const query = new URLSearchParams(location.search);
  const memory = `scroll ${location.pathname}`;

  function showFirstValue() {
    const first = store.state.labels[0] ?? store.state.suggestions[0];
    const target = first && targetOf(frame, first.place);
    if (target && !frame.iframe.contentWindow.scrollY && !cursor.current && frame.rectangles(target).length) frame.reveal(target);
  }

  if (query.has("links")) links.toggle(true);
  frame.whenReady(() => {
    const element = query.has("node") && frame.element(Number(query.get("node")));
    const isAsked = ({ slot, place }) => slot === slots.current?.id && frame.element(place.node) === element && !isPart(place);
    const label = store.state.labels.find(isAsked);
    if (document.activeElement === document.body) overlay.element.focus();
    addEventListener("pagehide", () => sessionStorage.setItem(memory, frame.iframe.contentWindow.scrollY));
    if (element) return cursor.select(label ? pickOfPlace(frame, label.place) : pickOfElement(element));
    frame.iframe.contentWindow.scrollTo({ top: Number(sessionStorage.getItem(memory)), behavior: "instant" });
    showFirstValue();
    if (!store.state.labels.length && store.learning) store.addEventListener("change", showFirstValue, { once: true });
  });
}
