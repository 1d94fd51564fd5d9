// On a page about which nothing is known yet, offers its columns to be named or dropped.

import { notify } from "../notices.js";
import { ask } from "./asking.js";
import { byId, copyOf, counted, partsOf, shortened } from "./elements.js";
import { targetOf } from "./selection.js";

const COLOURS = 8;
const KEPT = 12; // Columns that are ticked at first.

export function proposeColumns({ frame, overlay, cursor, slots, store, links }) {
  const form = byId("proposal");
  const { title, columns, dismiss, use } = partsOf(form);
  let [rows, records, asked, dismissed] = [[], 0, false, false];

  function isWanted() {
    const { state, suggestions } = store.state;
    return store.canEdit && !dismissed && state === "unlabelled" && !suggestions.length && store.status === "saved";
  }

  const marksOf = ({ places, colour }, kind) => places.map((place) => ({ target: targetOf(frame, place), colour, kind }));
  const kept = () => rows.filter((row) => row.keep.checked);

  function render() {
    form.hidden = !rows.length || !isWanted();
    use.firstChild.textContent = `Label ${counted(kept().length, "column")}`;
    use.disabled = !kept().length;
    const guessed = new Set(store.state.suggestions.filter((one) => one.slot in store.reasons).map((one) => one.records[0]));
    links.offerWithGuesses((form.hidden ? guessed.size : records) > 1);
    overlay.show("proposal", form.hidden ? [] : kept().flatMap((row) => marksOf(row, "proposed")));
  }

  // A project that has slots already gets no new ones unless the user asks.
  function rowOf({ name: proposed, datatype, places }, number) {
    const row = { ...copyOf("column-row"), places, number };
    const slot = slots.all.find((one) => one.name.toLowerCase() === proposed.toLowerCase());
    row.colour = slot?.colour ?? (slots.all.length + number) % COLOURS;
    row.root.classList.add(`colour-${row.colour}`);
    row.keep.checked = slots.all.length ? Boolean(slot) : number < KEPT;
    row.keep.ariaLabel = `Keep ${proposed}`;
    Object.assign(row.name, { value: slot?.name ?? proposed, ariaLabel: `Name for ${proposed}`, oninput: () => (row.keep.checked = true) });
    row.datatype.textContent = datatype === "text" || slot ? "" : datatype;
    row.sample.textContent = shortened(places.slice(0, 3).map((place) => place.quote).join(" · "), 120);
    row.root.onpointerenter = row.name.onfocus = () => overlay.show("lit", marksOf(row, "lit"));
    return row;
  }

  async function load() {
    asked = true;
    const proposal = await ask("proposal");
    [rows, records] = [proposal.columns?.map(rowOf) ?? [], proposal.records];
    title.textContent = proposal.records > 1 ? `There is a list of ${counted(proposal.records, "record")} here` : "These look like the page’s values";
    columns.replaceChildren(...rows.map((row) => row.root));
    frame.whenReady(() => {
      render();
      const first = rows.flatMap((row) => marksOf(row)).find(({ target }) => target && frame.rectangles(target).length);
      // Someone who has named slots knows what they came for, and it may not be this list.
      if (first && !slots.all.length && isWanted() && !cursor.current && !frame.iframe.contentWindow.scrollY) frame.reveal(first.target);
    });
  }

  form.addEventListener("input", render);
  dismiss.addEventListener("click", () => ((dismissed = true), render()));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    use.disabled = true;
    const names = Object.fromEntries(kept().map((row) => [row.number, row.name.value]));
    const body = JSON.stringify({ revision: store.state.revision, names, further: links.offered });
    const answer = await fetch("columns", { method: "POST", headers: store.headers, body }).then((one) => one.json()).catch(() => null);
    if (answer && !answer.error) return location.reload();
    notify(answer?.error ?? "The columns were not saved. Try again.", "error");
    render();
  });
  store.addEventListener("learning", () => (!asked && !store.learning && isWanted() ? load() : render()));
}
