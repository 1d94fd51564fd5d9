// The slot buttons, and which of them a click in the page fills. They follow the slots in the store's state,
// which another tab may change. Sends "change".

import { notify } from "../notices.js";
import { byId, copyOf, make } from "./elements.js";

const NAMED = 5; // Differences that a notice spells out.

export class Slots extends EventTarget {
  current = null;
  #described;

  constructor(store) {
    super();
    this.#draw(store.state.slots);
    this.choose(this.byId(Number(new URLSearchParams(location.search).get("slot"))) ?? this.all[0]);
    store.addEventListener("change", () => this.#follow(store.state.slots));
  }

  get ids() {
    return this.all.map((slot) => slot.id);
  }

  byId(id) {
    return this.all.find((slot) => slot.id === id);
  }

  step(by) {
    this.choose(this.all.at((this.all.indexOf(this.current) + by) % this.all.length));
  }

  choose(chosen) {
    chosen?.button.scrollIntoView({ block: "nearest" });
    if (chosen) this.#mark(chosen);
  }

  #mark(chosen) {
    this.current = chosen;
    for (const slot of this.all) slot.button.setAttribute("aria-pressed", slot === chosen);
    this.dispatchEvent(new Event("change"));
  }

  #draw(described) {
    this.#described = JSON.stringify(described);
    this.all = described.map((one, order) => {
      const { root: button, key, name } = copyOf("slot-button");
      const slot = { ...one, order, button };
      button.classList.add(`colour-${slot.colour}`);
      [button.ariaKeyShortcuts, key.textContent, name.textContent] = [slot.key, slot.key ?? "·", slot.name];
      Object.assign(button.dataset, { slot: slot.id, name: slot.name });
      button.onclick = () => this.choose(slot);
      return slot;
    });
    byId("slots").replaceChildren(...this.all.map((slot) => slot.button));
    byId("slot-names").replaceChildren(...this.all.map((slot) => make("option", { value: slot.name })));
  }

  // If the chosen slot has gone none is chosen, so that the next click does not fill another by surprise.
  #follow(described) {
    if (JSON.stringify(described) === this.#described) return;
    const before = this.all;
    this.#draw(described);
    this.#mark((before.length ? this.byId(this.current?.id) : this.all[0]) ?? null);
    const differences = this.#differencesFrom(before);
    if (differences.length > NAMED) differences.splice(NAMED, Infinity, "and more");
    if (differences.length) notify(`The slots were changed in another tab or by someone else: ${differences.join("; ")}.`);
  }

  #differencesFrom(before) {
    const kept = before.filter((old) => this.byId(old.id));
    return [
      ...this.all.filter((slot) => !before.some((old) => old.id === slot.id)).map((slot) => `“${slot.name}” is new`),
      ...before.filter((old) => !kept.includes(old)).map((old) => `“${old.name}” was deleted`),
      ...kept.filter((old) => old.name !== this.byId(old.id).name).map((old) => `“${old.name}” is now “${this.byId(old.id).name}”`),
      ...(kept.some((old) => old.key !== this.byId(old.id).key) ? ["some have other number keys"] : []),
    ];
  }
}
