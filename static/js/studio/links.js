// Teaching the links that a crawl follows, from the app's proposals or by a click.

import { ask } from "./asking.js";
import { byId, counted, partsOf } from "./elements.js";

export class Links {
  #proposed = null;

  constructor(studio) {
    this.studio = studio;
    const { store, actions, cursor, overlay, slots } = studio;
    this.panel = byId("links");
    this.rows = [...this.panel.querySelectorAll("[data-kind]")].map((root) => ({ ...root.dataset, ...partsOf(root) }));
    for (const row of this.rows) {
      const teach = (nodes) => store.send([{ type: "SetLink", kind: row.kind, nodes }]);
      const use = (pick) => (this.putDown(), teach([pick.place.node]));
      row.use.onclick = () => teach(this.#proposed[row.kind].map((one) => one.node));
      row.forget.onclick = () => teach([]);
      row.pick.onclick = () => {
        actions.tool = actions.tool?.name === row.name ? null : { name: row.name, use };
        this.#render();
        cursor.hover(null);
        overlay.element.focus();
      };
      row.said.onclick = () => studio.frame.reveal(studio.frame.element(this.#shown(row)[0]?.node));
    }
    byId("scroll").onchange = (event) => store.send([{ type: "SetScroll", scroll: event.target.checked }]);
    store.addEventListener("change", () => this.#render());
    slots.addEventListener("change", () => this.putDown());
    studio.frame.whenReady(() => this.#render());
  }

  putDown() {
    this.studio.actions.tool = null;
    this.#render();
  }

  async toggle(open = this.panel.hidden) {
    [this.panel.hidden, byId("records").hidden] = [!open, open];
    [byId("links-tab").ariaPressed, byId("records-tab").ariaPressed] = [open, !open];
    this.putDown();
    if (!open) return;
    this.#proposed = await ask("links");
    this.#render();
  }

  #shown({ kind }) {
    const taught = this.studio.store.state.links[kind];
    return taught.length || this.panel.hidden ? taught : (this.#proposed?.[kind] ?? []);
  }

  #render() {
    const { frame, overlay, store, actions } = this.studio;
    const marks = [];
    for (const row of this.rows) {
      const [shown, taught] = [this.#shown(row), store.state.links[row.kind].length > 0];
      const words = shown.length > 1 ? counted(shown.length, "link") : `“${shown[0]?.text || "no text"}”`;
      row.said.textContent = shown.length ? `${taught ? "Taught" : "Proposed"}: ${words}` : this.#proposed ? "None found" : "Looking…";
      row.said.disabled = !shown.length;
      [row.use.hidden, row.forget.hidden] = [taught || !shown.length, !taught];
      row.pick.ariaPressed = actions.tool?.name === row.name;
      const kind = taught ? "link" : "link proposed";
      marks.push(...shown.map(({ node }, at) => ({ target: frame.element(node), colour: "link", kind, tag: at ? null : row.name })));
    }
    byId("scroll").checked = store.state.links.scroll;
    overlay.show("links", marks);
  }
}
