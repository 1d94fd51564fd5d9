// What the user can do to a page's labels, by whichever means.

import { notify } from "../notices.js";
import { pickOfPlace, targetOf } from "./selection.js";
import { squeezed } from "./text.js";
import { asTheSlotIsRead, inPageOrder, isSuggestion, valueMeant, valuesUnder } from "./values.js";

export class Actions {
  // While set, {name, advice, use(pick)} takes the next click in place of the slot.
  tool = null;

  constructor({ frame, cursor, slots, store }) {
    Object.assign(this, { frame, cursor, slots, store });
  }

  get #values() {
    return [...this.store.state.labels, ...this.store.state.suggestions];
  }

  // What a click or Enter on the pick comes to: the pick as it would be labelled, and the value that is there already.
  intent(pick) {
    if (this.tool) return { pick };
    const slot = this.slots.current;
    pick = asTheSlotIsRead(this.frame, pick, slot, this.store.state);
    const value = valueMeant(this.frame, this.#values, pick, slot);
    return { pick: value ? pickOfPlace(this.frame, value.place) : pick, value };
  }

  press(pressed) {
    if (!pressed) return;
    if (this.tool) return this.tool.use(pressed);
    const { pick, value } = this.intent(pressed);
    this.cursor.select(pick, { reveal: false });
    if (!value) this.label(pick);
    else if (isSuggestion(value)) this.accept([value]);
    else this.remove(value);
  }

  label({ place, target, text }) {
    const slot = this.#slot();
    if (!slot) return;
    if (!place.attribute && !squeezed(text)) return notify("There is no text there. Press I to take one of its attributes.");
    this.store.send([{ type: "AddLabel", slot: slot.id, place }], [{ target, colour: slot.colour, kind: "pending" }]);
  }

  remove(label) {
    if (label?.id) this.store.send([{ type: "RemoveLabel", label: label.id }]);
  }

  accept(suggestions, { asShown = false, further = [] } = {}) {
    const mark = ({ slot, place }) => ({ target: targetOf(this.frame, place), colour: this.slots.byId(slot)?.colour, kind: "pending" });
    return this.store.send([{ type: "Accept", found: suggestions.map((one) => one.found), as_shown: asShown }, ...further], suggestions.map(mark));
  }

  reject(values, rejected = true) {
    this.store.send(values.map(({ slot, place }) => ({ type: "Reject", slot, place, rejected })));
  }

  // The value that a key is about: the chosen slot's, or else any slot's.
  valueAt(pick, values = this.#values) {
    const under = pick ? valuesUnder(this.frame, values, pick) : [];
    return under.find((value) => value.slot === this.slots.current?.id) ?? under[0];
  }

  removeCurrent() {
    this.remove(this.valueAt(this.cursor.current, this.store.state.labels));
  }

  acceptCurrent() {
    const suggestion = this.valueAt(this.cursor.current, this.store.state.suggestions);
    if (!suggestion) return notify("Point at a suggestion first, or go to one with N.");
    this.accept([suggestion]);
    if (!this.cursor.hovered) this.goToSuggestion(1);
  }

  rejectCurrent(pick = this.cursor.current) {
    if (!pick) return notify("Point at something in the page first, or select it with the arrow keys.");
    const { rejected, suggestions, labels } = this.store.state;
    const value = this.valueAt(pick, [...suggestions, ...labels, ...rejected]);
    if (value) this.reject([value], !rejected.includes(value));
    else if (this.#slot()) this.reject([{ slot: this.slots.current.id, place: this.intent(pick).pick.place }]);
  }

  acceptSlot() {
    const own = this.store.state.suggestions.filter((one) => one.slot === this.slots.current?.id);
    if (own.length && this.#isFresh()) this.accept(own);
  }

  // Resolves to whether the page is now complete.
  async acceptPage(further = []) {
    const { suggestions, labels, state } = this.store.state;
    if (state === "complete" && this.store.status === "saved") return true;
    if (!this.#slot() || !this.#isFresh()) return false;
    if (!suggestions.length && !labels.length) return notify("Nothing is labelled or suggested here. If the page has no records, press 0.");
    const made = await this.accept(suggestions, { asShown: true, further: [...further, this.#completion(true)] });
    return made && this.store.state.state === "complete";
  }

  goToSuggestion(step) {
    const all = step > 0 ? this.store.state.suggestions : this.store.state.suggestions.toReversed();
    const here = this.cursor.current;
    const at = all.indexOf(this.valueAt(here, all));
    const next = (at >= 0 ? all[at + 1] : here && all.find((one) => inPageOrder(one, here) * step > 0)) ?? all[0];
    if (next) this.show(next);
  }

  show(value) {
    this.slots.choose(this.slots.byId(value.slot));
    this.cursor.select(pickOfPlace(this.frame, value.place));
  }

  toggleAbsent() {
    const slot = this.#slot();
    if (slot) this.store.send([{ type: "SetAbsent", slot: slot.id, absent: !this.store.state.absent.includes(slot.id) }]);
  }

  toggleComplete() {
    if (this.#slot()) this.store.send([this.#completion(this.store.state.state !== "complete")]);
  }

  noRecords() {
    if (this.#slot()) this.store.send([{ type: "ClearLabels", slots: this.slots.ids }, this.#completion(true)]);
  }

  moveInHistory(by) {
    this.store.send({ type: "HistoryMove", by });
  }

  #completion(complete) {
    return { type: "SetComplete", complete, slots: this.slots.ids };
  }

  #slot() {
    return this.slots.current ?? notify(this.slots.all.length ? "Choose a slot first." : "Name a slot first, in the box on the right.");
  }

  // Accepting many at once makes them truth, so they have to be those that the user can see.
  #isFresh() {
    if (this.store.learning) notify("The suggestions are still being updated. Look them over, then accept them.");
    return !this.store.learning;
  }
}
