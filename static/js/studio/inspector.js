// What else an element offers: its attributes, a part of its text, and what can be done to its label.

import { notify } from "../notices.js";
import { ask } from "./asking.js";
import { byId, copyOf, partsOf, shortened } from "./elements.js";
import { pickOfPlace } from "./selection.js";
import { lengthOf } from "./text.js";
import { isShared } from "./values.js";

export class Inspector {
  #asking = null;
  #label = null;
  #source = null;

  constructor(studio) {
    this.studio = studio;
    this.dialog = byId("inspector");
    this.parts = partsOf(this.dialog);
    const { part, text, corrections } = this.parts;
    part.addEventListener("submit", (event) => (event.preventDefault(), this.#takePart()));
    text.addEventListener("keydown", (event) => event.key === "Enter" && (event.preventDefault(), this.#takePart()));
    corrections.addEventListener("click", (event) => {
      const { change } = event.target.closest("button")?.dataset ?? {};
      if (change) this.#send({ ...JSON.parse(change), label: this.#label.id });
    });
    this.dialog.addEventListener("click", (event) => event.target === this.dialog && this.dialog.close());
    this.dialog.addEventListener("keydown", (event) => this.#step({ ArrowDown: 1, ArrowUp: -1 }[event.key], event));
  }

  // With a label, what is taken replaces its value. With `part`, starts at cutting the text.
  // Without a pick, offers the page's title and metadata.
  async open(pick, { label, part = false } = {}) {
    const { cursor, slots, store, actions } = this.studio;
    cursor.select(pick, { reveal: false });
    const { node = 0, attribute = null } = pick?.place ?? {};
    this.#asking?.abort();
    const answer = await ask(`sources?${new URLSearchParams({ node, attribute: attribute ?? "" })}`, (this.#asking = new AbortController()).signal);
    if (!answer?.sources) return answer && notify(answer.error);
    const there = actions.valueAt(pick, store.state.labels);
    this.#label = label ?? (there?.slot === slots.current?.id && there?.place.node === node ? there : null);
    const slot = slots.byId(this.#label?.slot) ?? slots.current;
    const { title, sources, corrections, nothing } = this.parts;
    title.textContent = slot ? `Value for ${slot.name}` : "Values of this element";
    sources.replaceChildren(...answer.sources.map((source) => this.#row(source)));
    nothing.hidden = answer.sources.length > 0;
    corrections.hidden = !this.#label;
    for (const one of this.#label ? corrections.children : []) one.hidden = isShared(this.#label) !== "ifShared" in one.dataset;
    this.parts.part.hidden = true;
    if (!this.dialog.open) this.dialog.showModal();
    sources.querySelector("button")?.focus();
    const source = answer.sources.find(({ place }) => place.attribute === attribute) ?? answer.sources[0];
    if (part && pick && source) this.#cut(source);
  }

  #row(source) {
    const { root, take, name, value, cut } = copyOf("source-row");
    name.textContent = `Take ${source.name}`;
    value.textContent = shortened(source.text, 200);
    cut.ariaLabel = cut.title = `Part of ${source.name}`;
    take.onclick = () => this.#take({ ...source.place, quote: source.text });
    cut.onclick = () => this.#cut(source);
    return root;
  }

  #cut(source) {
    const { part, text } = this.parts;
    [this.#source, part.hidden, text.value] = [source, false, source.text];
    text.setCustomValidity("");
    text.focus();
    text.setSelectionRange(0, 0);
  }

  // What is selected in the field or, if nothing is, what the user has left standing there.
  #takePart() {
    const { text } = this.parts;
    const whole = this.#source.text;
    const quote = (text.value.slice(text.selectionStart, text.selectionEnd) || text.value).trim();
    const at = text.value === whole ? whole.indexOf(quote, text.selectionEnd > text.selectionStart ? text.selectionStart : 0) : whole.indexOf(quote);
    text.setCustomValidity(quote && at >= 0 ? "" : "A value has to be one stretch of the text as it stands.");
    if (text.reportValidity()) this.#take({ ...this.#source.place, quote, before: lengthOf(whole.slice(0, at)) });
    text.oninput = () => text.setCustomValidity("");
  }

  #take(place) {
    const { frame, cursor, actions, overlay } = this.studio;
    const pick = pickOfPlace(frame, place);
    cursor.select(pick, { reveal: false });
    if (this.#label) return this.#send({ type: "TakeFrom", label: this.#label.id, place });
    actions.label(pick);
    this.dialog.close();
    overlay.element.focus();
  }

  #send(change) {
    this.studio.store.send([change]);
    this.dialog.close();
  }

  #step(by, event) {
    if (!by || event.target.matches("textarea")) return;
    event.preventDefault();
    const buttons = [...this.dialog.querySelectorAll(".choice")].filter((button) => button.checkVisibility());
    buttons.at((buttons.indexOf(event.target) + by) % buttons.length)?.focus();
  }
}
