// Shows the selection: its outline, its path in the page, and what a click would do.

import { byId, make, shortened } from "./elements.js";
import { trustIn } from "./labels.js";
import { isPart, pickOfElement } from "./selection.js";
import { tidy } from "./text.js";
import { isSuggestion } from "./values.js";

const CRUMBS = 7;
const READ = 10_000; // Characters of a text from which its beginning is shown.

export function showSelection({ frame, overlay, cursor, slots, store, actions }) {
  const [hint, crumbs, spoken] = ["hint", "crumbs", "spoken"].map(byId);
  const [advice, noPath] = [hint.textContent, [...crumbs.children]];
  let shown = null;

  function describe(pick, value) {
    const text = shortened(tidy(pick.text.trimStart().slice(0, READ)), 300) || "No text. I lists its attributes";
    const suggestion = actions.valueAt(cursor.current, store.state.suggestions);
    const reason = store.reasons[suggestion?.slot];
    if (reason) return `Guessed as ${slots.byId(suggestion.slot)?.name} (${reason}): A accepts, X rejects`;
    if (suggestion) return `Suggested as ${slots.byId(suggestion.slot)?.name}, ${trustIn(suggestion)} confidence: A accepts, X rejects · ${shortened(suggestion.place.quote, 300)}`;
    return !value && pick.point && isPart(pick.place) ? `Shift takes the whole element · ${text}` : text;
  }

  function drawHover() {
    const { hovered, current } = cursor;
    const { pick, value } = current?.dragged ? { pick: current } : current ? actions.intent(current) : {};
    const verb = !value ? "" : isSuggestion(value) ? "Accept " : "Remove ";
    const tag = actions.tool?.name ?? (slots.current && verb + slots.current.name);
    overlay.show("hover", hovered ? [{ target: pick.target, colour: actions.tool ? "link" : slots.current?.colour, tag, kind: "hover" }] : []);
    hint.textContent = pick ? describe(pick, value) : actions.tool ? `${actions.tool.advice} Esc cancels.` : advice;
  }

  function drawSelected() {
    shown = cursor.selected;
    overlay.show("selected", shown ? [{ target: shown.target, kind: "selected" }] : []);
    for (const button of document.querySelectorAll("[data-needs-selection]")) button.disabled = !shown;
    const path = [];
    for (let one = shown && frame.element(shown.place.node); one && !one.matches("html"); one = one.parentElement) path.unshift(one);
    const steps = path.slice(-CRUMBS).map((element) => {
      const onclick = () => (cursor.select(pickOfElement(element)), overlay.element.focus());
      return make("button", { textContent: nameOf(element), onclick });
    });
    const part = shown && (shown.place.attribute ? `@${shown.place.attribute}` : isPart(shown.place) && "text");
    if (part) steps.push(make("span", { textContent: part }));
    steps.at(-1)?.setAttribute("aria-current", "location");
    crumbs.replaceChildren(...(shown ? steps : noPath));
    spoken.textContent = shown ? `${steps.at(-1)?.textContent}: ${shortened(tidy(shown.text), 100)}` : "";
  }

  cursor.addEventListener("change", () => cursor.selected !== shown && drawSelected());
  for (const source of [cursor, slots, store]) source.addEventListener("change", drawHover);
}

function nameOf(element) {
  const name = element.getAttribute("class")?.trim().split(/\s+/)[0];
  const id = element.getAttribute("id");
  return shortened(element.localName + (name ? `.${name}` : id ? `#${id}` : ""), 24);
}
