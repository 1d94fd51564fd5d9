// Finds text in the page, also where it is folded away, and selects what holds it.

import { byId } from "./elements.js";
import { pickOfRange, pickOfText } from "./selection.js";
import { squeezed } from "./text.js";

const MOST = 1000;

export function searchPage({ frame, overlay, cursor }) {
  const [field, count] = ["search", "matches"].map(byId);
  let [matches, at] = [[], 0];

  // White space counts for nothing, so a phrase is found across lines and elements.
  function find(words) {
    const walker = frame.document.createTreeWalker(frame.document.body, NodeFilter.SHOW_TEXT);
    const [nodes, starts, found] = [[], [], []];
    let text = "";
    while (walker.nextNode()) {
      if (walker.currentNode.parentElement.matches("style, script")) continue;
      nodes.push(walker.currentNode);
      starts.push(text.length);
      text += walker.currentNode.data;
    }
    const pattern = [...words].map((character) => character.replace(/[\\^$.*+?()[\]{}|]/, "\\$&")).join("\\s*");
    let node = 0;
    for (const { 0: match, index } of text.matchAll(new RegExp(pattern, "giu"))) {
      const range = frame.document.createRange();
      while (starts[node + 1] <= index) node++;
      range.setStart(nodes[node], index - starts[node]);
      while (starts[node + 1] < index + match.length) node++;
      range.setEnd(nodes[node], index + match.length - starts[node]);
      if (found.push(range) === MOST) break;
    }
    const isShown = (range) => range.startContainer.parentElement.checkVisibility();
    return [...found.filter(isShown), ...found.filter((range) => !isShown(range))];
  }

  function go(to, { uncover = true } = {}) {
    at = (to + matches.length) % matches.length;
    count.textContent = matches.length ? `${at + 1} of ${matches.length}${matches.length === MOST ? "+" : ""}` : field.value && "None";
    const range = matches[at];
    // Half-typed words would open all sorts of things, so only Enter goes into what is folded away.
    if (range && (uncover || range.startContainer.parentElement.checkVisibility())) {
      cursor.select(range.startContainer === range.endContainer ? pickOfText(range.startContainer) : pickOfRange(range));
    } else if (range) at = -1;
    overlay.show("matches", matches.map((target) => ({ target, kind: "match" })));
  }

  field.addEventListener("input", () => {
    matches = squeezed(field.value) ? find(squeezed(field.value)) : [];
    go(0, { uncover: false });
  });
  field.addEventListener("focus", () => field.dispatchEvent(new Event("input")));
  field.addEventListener("blur", () => overlay.show("matches", []));
  field.addEventListener("keydown", (event) => event.key === "Enter" && go(at + (event.shiftKey ? -1 : 1)));
}
