// Asks before a page is marked complete without slots that the other pages of its layout all have.

import { byId, partsOf } from "./elements.js";

export function askAboutLacking({ overlay, slots, store }) {
  const dialog = byId("lacking");

  store.confirmLacking = async (ids) => {
    const lacking = slots.all.filter((slot) => ids.includes(slot.id));
    partsOf(dialog).names.textContent = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(lacking.map((slot) => `“${slot.name}”`));
    dialog.returnValue = "";
    dialog.showModal();
    await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
    overlay.element.focus();
    if (dialog.returnValue !== "complete") slots.choose(lacking[0]);
    return dialog.returnValue === "complete";
  };
}
