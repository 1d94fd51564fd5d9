// What is selected in the page, and what the pointer is over. Keys act on whichever moved last. Sends "change".

import { bareTexts, isPart, pickOfElement, pickOfText } from "./selection.js";
import { squeezed, textOf } from "./text.js";

export class Cursor extends EventTarget {
  selected = null;
  hovered = null;

  constructor(frame) {
    super();
    this.frame = frame;
  }

  get current() {
    return this.hovered ?? this.selected;
  }

  hover(pick) {
    this.hovered = pick;
    this.dispatchEvent(new Event("change"));
  }

  select(pick, { reveal = true } = {}) {
    [this.selected, this.hovered] = [pick, null];
    if (pick && reveal) this.frame.reveal(pick.target);
    this.dispatchEvent(new Event("change"));
  }

  // `way` is "parent", "child", "previous" or "next". With nothing selected, starts at the first text in view.
  walk(way) {
    const pick = this.current ? this.#neighbour(this.current, way) : this.#firstInView();
    this.select(pick ?? this.current);
  }

  #neighbour({ place, target }, way) {
    const element = this.frame.element(place.node);
    const inText = isPart(place) && !place.attribute;
    const parent = inText ? element : element.parentElement;
    if (way === "child") return inText ? null : pickOf(childrenOf(element)[0]);
    if (!parent || parent.matches("html")) return null;
    if (way === "parent") return pickOfElement(parent);
    const side = way === "next" ? 1 : -1;
    const range = inText ? target : this.frame.document.createRange();
    if (!inText) range.selectNode(element);
    const beyond = childrenOf(parent).filter((node) => !range.intersectsNode(node) && range.comparePoint(node, 0) === side);
    return pickOf(beyond.at(side > 0 ? 0 : -1));
  }

  #firstInView() {
    const walker = this.frame.document.createTreeWalker(this.frame.document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const { data, parentElement } = walker.currentNode;
      if (squeezed(data) && this.frame.rectangles(parentElement)[0]?.top >= 0) return pickOfText(walker.currentNode);
    }
    return pickOfElement(this.frame.document.body);
  }
}

const pickOf = (node) => node && (node.nodeType === Node.TEXT_NODE ? pickOfText(node) : pickOfElement(node));

function childrenOf(element) {
  const bare = new Set(bareTexts(element));
  const isShown = (child) => child.checkVisibility() || getComputedStyle(child).display === "contents";
  const offers = (child) => child.matches("img, a, button, input") || squeezed(textOf(child)) || child.querySelector("img, a");
  return [...element.childNodes].filter((node) => bare.has(node) || (node.dataset?.rollerNode && isShown(node) && offers(node)));
}
