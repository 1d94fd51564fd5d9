// The slot buttons, and which of them a click in the page fills. Sends "change".

export class Slots extends EventTarget {
  current = null;

  constructor(group) {
    super();
    this.all = [...group.querySelectorAll("[data-slot]")].map((button) => ({
      ...button.dataset,
      id: Number(button.dataset.slot),
      key: button.getAttribute("aria-keyshortcuts"),
      button,
    }));
    for (const slot of this.all) slot.button.addEventListener("click", () => this.choose(slot));
    this.choose(this.byId(Number(new URLSearchParams(location.search).get("slot"))) ?? this.all[0]);
  }

  byId(id) {
    return this.all.find((slot) => slot.id === id);
  }

  choose(chosen) {
    if (!chosen) return;
    this.current = chosen;
    for (const slot of this.all) slot.button.setAttribute("aria-pressed", slot === chosen);
    this.dispatchEvent(new Event("change"));
  }
}
