// The layer over the frame: it takes the pointer, and draws boxes.
// A mark is {target, colour, tag?, kind?}; marks come in named layers, each of which is replaced as a whole.

const RUN_GAP = 20;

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
    const boxes = layer.marks.flatMap((mark) =>
      this.frame
        .rectangles(mark.target)
        .filter((rectangle) => rectangle.bottom > 0 && rectangle.top < height)
        .map((rectangle, index) => box(mark, rectangle, startsRun(mark, rectangle) && index === 0)),
    );
    layer.element.replaceChildren(...boxes);
  }
}

function box(mark, { x, y, width, height }, first) {
  const element = document.createElement("div");
  element.className = `box colour-${mark.colour} ${mark.kind ?? ""}`;
  if (first && mark.tag) element.dataset.tag = mark.tag;
  Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  return element;
}
