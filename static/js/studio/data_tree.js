// The JSON in the page's scripts, as a tree whose values are labelled like those in the page.
// A script may hold a hundred thousand values, so a branch is drawn when it is opened.

import { ask } from "./asking.js";
import { byId, make, partsOf, shortened } from "./elements.js";
import { pickOfPlace } from "./selection.js";
import { pointerOf } from "./values.js";

const FEW = 60; // Values in a branch that opens by itself.
const BATCH = 200; // Children that are drawn at a time.

const keyOf = (place) => `${place.node} ${place.attribute}`;

export class DataTree {
  #scripts = null;
  #leaves = new Map();

  constructor(studio) {
    this.studio = studio;
    this.panel = byId("data");
    this.parts = partsOf(this.panel);
    this.parts.filter.oninput = () => this.#draw();
    studio.store.addEventListener("change", () => this.#mark());
    studio.cursor.addEventListener("change", () => this.#follow(studio.cursor.selected));
  }

  async toggle(open = this.panel.hidden) {
    if (!byId("data-button")) return;
    [this.panel.hidden, byId("data-button").ariaPressed] = [!open, open];
    if (!open || this.#scripts) return;
    this.#scripts = (await ask("data")).scripts;
    this.#draw();
  }

  // Shows the tree or the page, whichever has what was just selected.
  async #follow(pick) {
    if (!pick || pick === this.followed) return;
    this.followed = pick;
    await this.toggle(Boolean(pointerOf(pick.place)));
    if (this.panel.hidden || this.#leaves.get(keyOf(pick.place))?.checkVisibility()) return this.#leaves.get(keyOf(pick.place))?.scrollIntoView({ block: "nearest" });
    this.parts.filter.value = "";
    this.#draw(pick.place);
    this.#leaves.get(keyOf(pick.place))?.scrollIntoView({ block: "center" });
  }

  #draw(wanted) {
    const words = this.parts.filter.value.trim().toLowerCase();
    this.#leaves.clear();
    const trees = (this.#scripts ?? []).flatMap(({ node, name, values }) => {
      const matching = values.filter((value) => value.join(" ").toLowerCase().includes(words));
      const leaves = matching.map(([attribute, quote]) => ({ keys: attribute.split("/"), place: { node, attribute, quote }, wanted: wanted?.node === node && wanted.attribute === attribute }));
      return leaves.length ? [this.#branch(name, leaves, 1, true)] : [];
    });
    this.parts.tree.replaceChildren(...(trees.length ? trees : ["Nothing found."]));
    this.#mark();
  }

  #branch(name, leaves, depth, isFirst) {
    const children = [...Map.groupBy(leaves, (leaf) => leaf.keys[depth])];
    const sample = make("small", { textContent: shortened(leaves.slice(0, 4).map((leaf) => leaf.place.quote).join(" · "), 70) });
    const [body, more] = [make("div"), make("button", { className: "button quiet small", textContent: "More" })];
    const branch = make("details", {}, make("summary", {}, name, leaves.length > FEW ? sample : ""), body);
    let drawn = 0;
    const drawMore = () => {
      const batch = children.slice(drawn, Math.max(drawn + BATCH, children.findIndex(([, own]) => own.some((leaf) => leaf.wanted)) + 1));
      more.remove();
      body.append(...batch.map(([key, own], at) => this.#child(key, own, depth + 1, !at && /^\d+$/.test(key) || children.length === 1)));
      drawn += batch.length;
      if (drawn < children.length) body.append(more);
    };
    more.onclick = () => (drawMore(), this.#mark());
    branch.ontoggle = () => drawn || more.onclick();
    branch.open = isFirst || leaves.length <= FEW || leaves.some((leaf) => leaf.wanted);
    if (branch.open) drawMore();
    return branch;
  }

  #child(key, leaves, depth, isFirst) {
    const name = key.replaceAll("~1", "/").replaceAll("~0", "~");
    const [{ keys, place }] = leaves;
    if (keys.length > depth) return this.#branch(name, leaves, depth, isFirst);
    const { frame, cursor, actions, inspector } = this.studio;
    const button = make("button", { className: "clipped", textContent: shortened(place.quote, 300) });
    const pick = () => pickOfPlace(frame, place);
    button.onpointerenter = () => cursor.hover(pick());
    button.onpointerleave = () => cursor.hover(null);
    button.onclick = (event) => event.detail > 1 || (event.altKey ? actions.rejectCurrent(pick()) : actions.press(pick()));
    button.oncontextmenu = (event) => (event.preventDefault(), inspector.open(pick()));
    this.#leaves.set(keyOf(place), button);
    return make("div", { className: "leaf" }, make("span", { textContent: `${name}:` }), button);
  }

  #mark() {
    const { store, slots } = this.studio;
    for (const button of this.#leaves.values()) Object.assign(button, { className: "clipped", title: "" });
    for (const [kind, values] of [["rejected", store.state.rejected], ["suggestion", store.state.suggestions], ["label", store.state.labels]]) {
      for (const { slot, place } of this.#leaves.size ? values : []) {
        const { colour, name } = slots.byId(slot);
        Object.assign(this.#leaves.get(keyOf(place)) ?? {}, { className: `clipped ${kind} colour-${colour}`, title: name });
      }
    }
  }
}
