// Selections in the stored page. Turns a point, a drag or a node into a pick, and a place back into what it covers.
// A place is {node, quote?, before?, attribute?}, as `annotator.labelling.places.Place` has it.
// A pick is {place, target, text}, where the target is an element or a range.

import { numberOf } from "./frame.js";
import { isSeen, partIn, rangeOf, squeezed, textOf } from "./text.js";

const EMPHASIS = "em, i, u, mark, sub, sup, abbr, wbr";
const RUNS = [/[\p{Lu}\p{Ll}\p{M}]/u, /\d/];

export const isPart = (place) => place.before !== undefined;

export function targetOf(frame, place) {
  const element = frame.element(place.node);
  return element && isPart(place) && !place.attribute ? rangeOf(element, place.before, place.quote) : element;
}

export function pickOfPlace(frame, place) {
  return { place, target: targetOf(frame, place), text: place.quote };
}

export function pickOfElement(element) {
  const node = numberOf(element);
  if (element.matches("img")) return { place: { node, attribute: "src" }, target: element, text: "the image’s address" };
  return { place: { node }, target: element, text: textOf(element) };
}

// A text node is a pick of its own only where it stands beside other values.
export function pickOfText(node) {
  const element = node.parentElement;
  if (!bareTexts(element).includes(node)) return pickOfElement(element);
  const range = node.ownerDocument.createRange();
  range.selectNodeContents(node);
  return pickOfRange(range);
}

export function pickOfRange(range) {
  const holder = range.commonAncestorContainer;
  const element = (holder.nodeType === Node.ELEMENT_NODE ? holder : holder.parentElement).closest("[data-roller-node]");
  const { before, quote } = partIn(element, range);
  return squeezed(quote) ? { place: { node: numberOf(element), before, quote }, target: rangeOf(element, before, quote), text: quote } : null;
}

// The element's own texts, where each is a value beside others: a title, say, before a year's span.
// Prose with a word in italics is one value.
export function bareTexts(element) {
  const own = [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE && squeezed(node.data));
  const parted = (child) => !child.matches(EMPHASIS) && isSeen(child) && (own.length > 1 || squeezed(textOf(child)));
  return own.length && [...element.children].some(parted) ? own : [];
}

// What a click at the point would label. With `whole`, never a part of an element.
export function pickAt(frame, point, { whole = false } = {}) {
  const element = frame.elementAt(point);
  if (!element || element.matches("html")) return null;
  const range = frame.document.createRange();
  const isUnder = (node) => (range.selectNodeContents(node), covers(frame, range, point));
  const bare = !whole && bareTexts(element).find(isUnder);
  if (!bare && element.matches("body")) return null;
  return { ...(bare ? pickOfText(bare) : pickOfElement(element)), point, whole };
}

export function covers(frame, target, { x, y }) {
  return frame.rectangles(target).some((box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom);
}

// The text between two carets. Unless `exact`, it grows to whole words and whole numbers.
export function pickBetween(frame, one, other, { exact = false } = {}) {
  if (!one || !other) return null;
  const range = frame.document.createRange();
  range.setStart(one.node, one.offset);
  range.collapse(true);
  const [start, end] = range.comparePoint(other.node, other.offset) < 0 ? [other, one] : [one, other];
  range.setStart(start.node, exact ? start.offset : edge(start, -1));
  range.setEnd(end.node, exact ? end.offset : edge(end, 1));
  return pickOfRange(range);
}

function edge({ node, offset }, step) {
  const text = node.data ?? "";
  const isInside = (at) => RUNS.some((run) => run.test(text[at - 1] ?? "") && run.test(text[at] ?? ""));
  while (isInside(offset)) offset += step;
  return offset;
}
