// The layer over the frame: it takes the pointer, and draws boxes.
// A mark is {target, colour, tag?, kind?}; marks come in named layers, each of which is replaced as a whole.

const RUN_GAP = 20;
const MANY = 1000; // Marks in a layer. To measure them all at each step of a scroll would make it stutter.

export class Overlay {
  #layers = new Map();

  constructor(frame) {
    this.frame = frame;
    this.element = frame.stage.querySelector(".overlay");
    frame.addEventListener("move", () => {
      this.element.style.right = `${frame.scrollBar}px`;
      for (const layer of this.#layers.values()) this.#draw(layer);
    });
    this.element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  pointOf(event) {
    const corner = this.element.getBoundingClientRect();
    return { x: event.clientX - corner.x, y: event.clientY - corner.y };
  }

  #wheel(event) {
    if (event.ctrlKey) return; // the browser's zoom
    event.preventDefault();
    const unit = [1, 16, this.element.clientHeight][event.deltaMode];
    this.frame.scroll(this.pointOf(event), event.deltaX * unit, event.deltaY * unit);
  }

  show(name, marks) {
    if (!this.#layers.has(name)) this.#layers.set(name, { element: this.element.appendChild(document.createElement("div")) });
    const layer = this.#layers.get(name);
    layer.marks = marks.filter((mark) => mark.target);
    this.#draw(layer);
  }

  #draw(layer) {
    const height = this.element.clientHeight;
    // In a table, tags would cover the column to their left, so a run down a column has just one.
    const bottoms = new Map();
    const startsRun = ({ tag }, { x, top, bottom }) => {
      const column = `${tag} ${Math.round(x)}`;
      const gap = top - (bottoms.get(column) ?? -Infinity);
      bottoms.set(column, bottom);
      return Math.abs(gap) > RUN_GAP;
    };
    const boxes = this.#nearView(layer.marks, height).flatMap((mark) =>
      this.frame
        .rectangles(mark.target)
        .filter((rectangle) => rectangle.bottom > 0 && rectangle.top < height)
        .flatMap((rectangle) => this.#clipped(rectangle, mark.target))
        .map((rectangle, index) => box(mark, rectangle, startsRun(mark, rectangle) && index === 0)),
    );
    layer.element.replaceChildren(...boxes);
  }

  // The part of a rectangle that the box which scrolls around its target lets show.
  #clipped(rectangle, target) {
    const scroller = scrollerAround(target.commonAncestorContainer ?? target);
    const [view] = scroller ? this.frame.rectangles(scroller) : [];
    if (!view) return [rectangle];
    const [left, top] = [Math.max(rectangle.left, view.left), Math.max(rectangle.top, view.top)];
    const [width, height] = [Math.min(rectangle.right, view.right) - left, Math.min(rectangle.bottom, view.bottom) - top];
    return width > 0 && height > 0 ? [new DOMRect(left, top, width, height)] : [];
  }

  // Marks come in the page's order. A stretch of them is passed over if both its ends lie well off the same side of the view.
  #nearView(marks, height) {
    if (marks.length < MANY) return marks;
    const size = Math.ceil(Math.sqrt(marks.length));
    const near = [];
    for (let at = 0; at < marks.length; at += size) {
      const stretch = marks.slice(at, at + size);
      const [first, last] = [stretch[0], stretch.at(-1)].map((mark) => this.frame.rectangles(mark.target)[0]);
      const isAway = first && last && first.top <= last.top && (last.bottom < -height || first.top > 2 * height);
      if (!isAway) near.push(...stretch);
    }
    return near;
  }
}

const SCROLLERS = new WeakMap();

function scrollerAround(node) {
  const parent = node.parentElement;
  if (!parent || parent.matches("html, body")) return null;
  if (!SCROLLERS.has(parent)) SCROLLERS.set(parent, /auto|scroll/.test(getComputedStyle(parent).overflow) ? parent : scrollerAround(parent));
  return SCROLLERS.get(parent);
}

function box(mark, { x, y, width, height }, first) {
  const element = document.createElement("div");
  element.className = `box colour-${mark.colour} ${mark.kind ?? ""}`;
  if (first && mark.tag) element.dataset.tag = mark.tag;
  Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  return element;
}
