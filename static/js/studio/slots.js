// The slot buttons, and which of them a click in the page fills. Sends "change".

export class Slots extends EventTarget {
  current = null;

  // `chains` has, by id, the names of each slot and of the slots that it is nested in.
  constructor(group, chains) {
    super();
    this.all = [...group.querySelectorAll("[data-slot]")].map((button, order) => ({
      ...button.dataset,
      id: Number(button.dataset.slot),
      key: button.getAttribute("aria-keyshortcuts"),
      chain: chains[button.dataset.slot],
      order,
      button,
    }));
    for (const slot of this.all) slot.button.addEventListener("click", () => this.choose(slot));
    this.choose(this.byId(Number(new URLSearchParams(location.search).get("slot"))) ?? this.all[0]);
  }

  byId(id) {
    return this.all.find((slot) => slot.id === id);
  }

  step(by) {
    this.choose(this.all.at((this.all.indexOf(this.current) + by) % this.all.length));
  }

  choose(chosen) {
    if (!chosen) return;
    this.current = chosen;
    chosen.button.scrollIntoView({ block: "nearest" });
    for (const slot of this.all) slot.button.setAttribute("aria-pressed", slot === chosen);
    this.dispatchEvent(new Event("change"));
  }
}
