// Teaching the links that a crawl follows, from the app's proposals or by a click, and fetching what they lead to.

import { notify, notifyOfFailure } from "../notices.js";
import { ask } from "./asking.js";
import { byId, counted, partsOf, shortened } from "./elements.js";
import { targetOf } from "./selection.js";

const teaching = (kind, places) => (kind === "total" ? { type: "SetTotal", place: places[0] } : { type: "SetLink", kind, nodes: places.map((place) => place.node) });

export class Links {
  #proposed = null;
  #asked = false;

  constructor(studio) {
    this.studio = studio;
    const { store, slots, frame } = studio;
    [this.panel, this.also] = ["links", "also-links"].map(byId);
    this.rows = [...this.panel.querySelectorAll("[data-kind]")].map((root) => ({ ...root.dataset, ...partsOf(root) }));
    for (const row of this.rows) {
      const teach = (places) => store.send([teaching(row.kind, places)]);
      row.use.onclick = () => teach(this.#shown(row).map((one) => one.place));
      row.forget.onclick = () => teach([]);
      row.pick.onclick = () => this.#takeUp(row, row.kind === "lists" ? 2 : 1, teach);
      row.said.onclick = () => frame.reveal(targetOf(frame, this.#shown(row)[0].place));
      row.open.onclick = () => this.follow(this.#shown(row)[0].place);
    }
    byId("follow").onclick = () => this.#takeUp({ name: "Open", advice: "Click a link or button." }, 1, ([place]) => this.follow(place));
    byId("scroll").onchange = (event) => store.send([{ type: "SetScroll", scroll: event.target.checked }]);
    byId("scroll").checked = store.state.links.scroll;
    store.addEventListener("change", () => ((byId("scroll").checked = store.state.links.scroll), this.#render()));
    slots.addEventListener("change", () => this.putDown());
    frame.whenReady(() => this.#render());
  }

  // Has the next clicks go to `use`, which gets the places of all of them so far.
  #takeUp({ name, advice }, clicks, use) {
    const { actions, cursor, overlay } = this.studio;
    const places = [];
    const take = ({ place }) => (places.push(place) === clicks && this.putDown(), cursor.hover(null), use(places));
    actions.tool = actions.tool?.name === name ? null : { name, advice, use: take };
    this.#render();
    cursor.hover(null);
    overlay.element.focus();
  }

  putDown() {
    this.studio.actions.tool = null;
    this.#render();
  }

  async toggle(open = this.panel.hidden) {
    [this.panel.hidden, byId("records").hidden] = [!open, open];
    [byId("links-tab").ariaPressed, byId("records-tab").ariaPressed] = [open, !open];
    this.putDown();
    if (open) await this.#propose();
  }

  // Fetches the page that a link or button leads to, and goes there.
  async follow(place) {
    const { store } = this.studio;
    if (!place) return notify("Point at a link or a button first.");
    while (store.status !== "saved") await new Promise((resolve) => store.addEventListener("status", resolve, { once: true }));
    const response = await fetch("follow", { method: "POST", headers: store.headers, body: JSON.stringify({ node: place.node }) }).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (answer?.go) location.assign(answer.go);
    else if (answer?.error) notify(answer.error, "error");
    else notifyOfFailure(response?.status);
  }

  // While a list's columns or values are only guessed, the way to the rest of it is offered with them.
  async offerWithGuesses(wanted) {
    this.isOffering = wanted && this.studio.store.canEdit;
    if (this.isOffering && !this.#asked) await this.#propose();
    else this.#render();
  }

  // The changes that go with accepting those guesses.
  get offered() {
    if (this.also.hidden || !this.also.firstChild.checked) return [];
    const changes = this.#toOffer().map(({ kind }) => teaching(kind, this.#proposed[kind].map((one) => one.place)));
    return this.#proposed.scroll ? [...changes, { type: "SetScroll", scroll: true }] : changes;
  }

  #toOffer() {
    const { links } = this.studio.store.state;
    return this.rows.filter(({ kind }) => ["next", "more", "total"].includes(kind) && this.#proposed?.[kind]?.length && !links[kind].length);
  }

  async #propose() {
    this.#asked = true;
    this.#proposed = await ask("links");
    this.#render();
  }

  #shown({ kind }) {
    const taught = this.studio.store.state.links[kind];
    return taught.length || this.panel.hidden ? taught : (this.#proposed?.[kind] ?? []);
  }

  #render() {
    const { frame, overlay, store, actions } = this.studio;
    const quoted = ({ text }) => `“${shortened(text || "no text", 60)}”`;
    const marks = [];
    for (const row of this.rows) {
      const [shown, taught] = [this.#shown(row), store.state.links[row.kind].length > 0];
      row.said.textContent = `${taught ? "Taught" : "Proposed"}: ${shown.length > 2 ? counted(shown.length, "link") : shown.map(quoted).join(", ")}`;
      [row.found.hidden, row.use.hidden, row.forget.hidden] = [!shown.length, taught || !shown.length, !taught];
      row.open.hidden = ["total", "more"].includes(row.kind);
      row.pick.ariaPressed = actions.tool?.name === row.name;
      const kind = taught ? "link" : "link proposed";
      marks.push(...shown.map(({ place }, at) => ({ target: targetOf(frame, place), colour: "link", kind, tag: at ? null : row.name })));
    }
    const followed = this.rows.filter(({ kind }) => store.state.links[kind].length).map((row) => row.name);
    if (store.state.links.scroll) followed.push("Scrolling");
    byId("followed").hidden = !followed.length;
    byId("followed").lastChild.textContent = followed.join(" · ");
    byId("follow").ariaPressed = actions.tool?.name === "Open";
    overlay.show("links", marks);
    const offers = this.#toOffer().map((row) => `${row.name}: ${quoted(this.#proposed[row.kind][0])}`);
    if (this.#proposed?.scroll && !store.state.links.scroll) offers.push("Scrolling shows more");
    this.also.hidden = !this.isOffering || !offers.length || !this.panel.hidden;
    this.also.title = this.also.lastChild.textContent = offers.join(" · ");
  }
}
