// The stored page in its sandboxed frame: its size, its scrolling, and its elements by number.
// Points and rectangles that go in and out of here count from the stage's corner, in the app's pixels.

const NARROWEST = 1000; // Pages are laid out at least this wide and scaled down, so that they keep their desktop form.

export class Frame extends EventTarget {
  scale = 1;
  #elements = new Map();

  constructor(stage) {
    super();
    this.stage = stage;
    this.iframe = stage.querySelector("iframe");
    new ResizeObserver(() => this.#fit()).observe(stage);
    this.iframe.addEventListener("load", () => this.#loaded());
    if (this.document.readyState === "complete" && this.document.URL !== "about:blank") this.#loaded();
  }

  get document() {
    return this.iframe.contentDocument;
  }

  #loaded() {
    this.#elements.clear();
    this.#index(this.document);
    this.#fit();
    this.#watch();
    this.stage.dataset.ready = "";
    this.dispatchEvent(new Event("ready"));
  }

  whenReady(action) {
    if ("ready" in this.stage.dataset) action();
    else this.addEventListener("ready", action, { once: true });
  }

  #index(root) {
    for (const element of root.querySelectorAll("[data-roller-node]")) {
      this.#elements.set(numberOf(element), element);
      if (element.shadowRoot) this.#index(element.shadowRoot);
    }
  }

  #fit() {
    const { clientWidth, clientHeight } = this.stage;
    const width = Math.max(clientWidth, NARROWEST);
    this.scale = clientWidth / width;
    Object.assign(this.iframe.style, { width: `${width}px`, height: `${clientHeight / this.scale}px`, scale: this.scale });
    this.moved();
  }

  #watch() {
    const page = this.document;
    let listens = false;
    page.addEventListener("roller-probe", () => (listens = true), { once: true });
    page.dispatchEvent(new Event("roller-probe"));
    if (!listens) return this.#poll(page);
    page.addEventListener("scroll", () => this.moved(), { capture: true, passive: true });
    new ResizeObserver(() => page === this.document && this.moved()).observe(page.documentElement);
  }

  // For browsers that run no listeners inside a frame without scripts.
  #poll(page, last) {
    if (page !== this.document) return;
    const now = `${page.defaultView.scrollX} ${page.defaultView.scrollY} ${page.documentElement.scrollHeight}`;
    if (now !== last) this.moved();
    requestAnimationFrame(() => this.#poll(page, now));
  }

  moved() {
    this.dispatchEvent(new Event("move"));
  }

  // The width of the frame's own scroll bar, which the overlay leaves free.
  get scrollBar() {
    const root = this.document.scrollingElement;
    return root ? (this.iframe.contentWindow.innerWidth - root.clientWidth) * this.scale : 0;
  }

  element(number) {
    return this.#elements.get(number);
  }

  elementAt({ x, y }) {
    return this.document.elementFromPoint(x / this.scale, y / this.scale)?.closest("[data-roller-node]");
  }

  caretAt({ x, y }) {
    const at = [x / this.scale, y / this.scale];
    const caret = this.document.caretPositionFromPoint?.(...at);
    if (caret) return caret.offsetNode.matches?.("input, textarea") ? null : { node: caret.offsetNode, offset: caret.offset };
    const range = this.document.caretRangeFromPoint?.(...at); // Safari
    return range && { node: range.startContainer, offset: range.startOffset };
  }

  // The rectangles of an element or a range.
  rectangles(target) {
    return [...target.getClientRects()]
      .filter(({ width, height }) => width && height)
      .map(({ x, y, width, height }) => new DOMRect(...[x, y, width, height].map((length) => length * this.scale)));
  }

  // Scrolls the innermost box under the point that can still go that way, as a wheel would.
  scroll(point, left, top) {
    const boxes = [];
    for (let box = this.elementAt(point); box; box = box.parentElement) {
      if (/auto|scroll/.test(getComputedStyle(box).overflow)) boxes.push(box);
    }
    for (const box of [...boxes, this.document.scrollingElement]) {
      const [wasLeft, wasTop] = [box.scrollLeft, box.scrollTop];
      box.scrollBy({ left: left / this.scale, top: top / this.scale, behavior: "instant" });
      if (box.scrollLeft !== wasLeft || box.scrollTop !== wasTop) break;
    }
    this.moved();
  }

  // Brings an element or a range into view, unless it is. "seek" lets others open what it is folded into.
  reveal(target) {
    if (!target) return;
    const element = target.startContainer?.parentElement ?? target;
    this.dispatchEvent(new CustomEvent("seek", { detail: element }));
    const view = this.iframe.contentWindow;
    const isOut = () => {
      const { top, bottom, left, right } = target.getBoundingClientRect();
      return bottom < 0 || top > view.innerHeight - 40 || (top < 0 && bottom < view.innerHeight) || right < 0 || left > view.innerWidth;
    };
    element.scrollIntoView({ block: isOut() ? "center" : "nearest", inline: "nearest", behavior: "instant" });
    if (isOut()) view.scrollBy({ top: target.getBoundingClientRect().top - view.innerHeight / 2, behavior: "instant" });
    this.moved();
  }
}

export function numberOf(element) {
  return Number(element.dataset.rollerNode);
}
