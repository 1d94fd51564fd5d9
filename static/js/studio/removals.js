// Says which labels a change removed beyond the one that the user pointed at, and offers to undo it.

import { fade } from "../notices.js";
import { byId, copyOf, counted } from "./elements.js";

export function announceRemovals({ slots, store, actions }) {
  let notice = null;

  function wordsFor(labels) {
    const bySlot = Map.groupBy(labels, (label) => label.slot);
    const own = slots.all.filter((slot) => bySlot.has(slot.id));
    const counts = own.map((slot) => `${slot.name} (${bySlot.get(slot.id).length.toLocaleString("en")})`);
    return `Removed ${counted(labels.length, "label")}${own.length > 1 ? `: ${counts.join(", ")}` : ` of ${own[0].name}`}.`;
  }

  // Once anything else has happened, Undo would take back that instead.
  function review() {
    if (!notice) return;
    if (store.state.step === notice.before) return notice.root.remove();
    if (store.status === "saved" && store.state.step === notice.after) return;
    if (!notice.undo.hidden) fade(notice.root);
    notice.undo.hidden = true;
  }

  store.addEventListener("removed", ({ detail: { labels, before } }) => {
    notice?.root.remove();
    notice = { ...copyOf("removal"), before, after: store.state.step };
    notice.text.textContent = wordsFor(labels);
    notice.undo.onclick = () => actions.moveInHistory(-1);
    byId("notices").append(notice.root);
  });
  for (const type of ["change", "status"]) store.addEventListener(type, review);
}
