// From a point in the page to a place that can be labelled, and from a label back to what it covers.
// A place is {node, quote?, before?, attribute?}, as `annotator.labelling.edits.Place` has it.

import { numberOf } from "./frame.js";

// What `learner.dataset.text` leaves out of a text. Both sides have to count the same characters.
const UNSEEN = "script, style, template, noscript, noframes, iframe, [hidden]";
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const EMPHASIS = "em, i, u, mark, sub, sup, abbr, wbr";

const squeezed = (text) => text.replace(/\s/g, "");

function* textNodes(element) {
  for (const child of element.childNodes) {
    if (child.nodeType === Node.TEXT_NODE) yield child;
    else if (child.nodeType === Node.ELEMENT_NODE && isSeen(child)) yield* textNodes(child);
  }
}

function isSeen(element) {
  return !element.matches(UNSEEN) && !HIDING_STYLE.test(element.getAttribute("style") ?? "");
}

const textOf = (nodes) => [...nodes].map((node) => node.data).join("");

// What a click at the point would label: {place, target, text}. With `whole`, never a part of an element.
export function pick(frame, point, { whole = false } = {}) {
  const element = frame.elementAt(point);
  if (!element || element.matches("html")) return null;
  const node = numberOf(element);
  if (element.matches("img")) return { place: { node, attribute: "src" }, target: element, text: "the image’s address" };
  const bare = whole ? null : bareTextAt(frame, element, point);
  if (bare) {
    const nodes = [...textNodes(element)];
    const place = { node, quote: bare.data, before: textOf(nodes.slice(0, nodes.indexOf(bare))) };
    return { place, target: rangeOf(element, [...squeezed(place.before)].length, bare.data), text: bare.data };
  }
  const text = element.matches("body") ? "" : textOf(textNodes(element));
  return squeezed(text) ? { place: { node }, target: element, text } : null;
}

// The text node under the point, where it is a value of its own beside others: a title, say, before a year's span.
// Prose with a word in italics is one value.
function bareTextAt(frame, element, point) {
  const own = [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE && squeezed(node.data));
  const parted = (child) => !child.matches(EMPHASIS) && isSeen(child) && (own.length > 1 || squeezed(textOf(textNodes(child))));
  if (!own.length || ![...element.children].some(parted)) return null;
  const range = frame.document.createRange();
  return own.find((node) => {
    range.selectNodeContents(node);
    return frame.rectangles(range).some((box) => contains(box, point));
  });
}

export function contains(box, { x, y }) {
  return x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
}

// The element or range that a label from the server covers.
export function targetOf(frame, label) {
  const element = frame.element(label.node);
  return element && label.offset !== null ? rangeOf(element, label.offset, label.quote) : element;
}

// `offset` counts code points that are not white space.
function rangeOf(element, offset, quote) {
  const range = element.ownerDocument.createRange();
  const end = offset + [...squeezed(quote)].length;
  let seen = 0;
  for (const node of textNodes(element)) {
    for (const { 0: character, index } of node.data.matchAll(/\S/gu)) {
      if (seen === offset) range.setStart(node, index);
      if (++seen === end) {
        range.setEnd(node, index + character.length);
        return range;
      }
    }
  }
  return element;
}
