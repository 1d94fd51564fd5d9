// An element's text as the server reads it. Offsets count the code points that are not white space.

// What `learner.dataset.page.text` leaves out of a text. Both sides have to count the same characters.
const UNSEEN = "script, style, template, noscript, noframes, iframe, [hidden]";
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;

export const squeezed = (text) => text.replace(/\s/g, "");
export const lengthOf = (text) => [...squeezed(text)].length;
export const tidy = (text) => text.replace(/\s+/g, " ").trim();

export function isSeen(element) {
  return !element.matches(UNSEEN) && !HIDING_STYLE.test(element.getAttribute("style") ?? "");
}

export function* textNodes(element) {
  for (const child of element.childNodes) {
    if (child.nodeType === Node.TEXT_NODE) yield child;
    else if (child.nodeType === Node.ELEMENT_NODE && isSeen(child)) yield* textNodes(child);
  }
}

// Each move of the pointer asks again, also over an element that holds all the page.
const TEXTS = new WeakMap();

export function textOf(element) {
  if (!TEXTS.has(element)) TEXTS.set(element, [...textNodes(element)].map((node) => node.data).join(""));
  return TEXTS.get(element);
}

// A page may be one long text with a thousand values in it, so each element's characters are listed only once.
const CHARACTERS = new WeakMap();

function charactersOf(element) {
  if (!CHARACTERS.has(element)) {
    const own = (node) => [...node.data.matchAll(/\S/gu)].map(({ 0: one, index }) => [node, index, index + one.length]);
    CHARACTERS.set(element, [...textNodes(element)].flatMap(own));
  }
  return CHARACTERS.get(element);
}

export function rangeOf(element, before, quote) {
  const characters = charactersOf(element);
  const [first, last] = [characters[before], characters[before + lengthOf(quote) - 1]];
  if (!first || !last) return element;
  const range = element.ownerDocument.createRange();
  range.setStart(first[0], first[1]);
  range.setEnd(last[0], last[2]);
  return range;
}

// The text of an element that a range covers, and how many characters come before it.
export function partIn(element, range) {
  let [before, quote] = [0, ""];
  for (const node of textNodes(element)) {
    if (range.intersectsNode(node)) {
      const start = node === range.startContainer ? range.startOffset : 0;
      before += lengthOf(node.data.slice(0, start));
      quote += node.data.slice(start, node === range.endContainer ? range.endOffset : undefined);
    } else if (range.comparePoint(node, 0) < 0) before += lengthOf(node.data);
  }
  return { before, quote };
}
