// The table of records is one stop for Tab, in which the arrow keys move. It stays in place while a run refreshes it.

const ITEMS = "a, button, summary";
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const body = () => document.querySelector(".record-table > tbody");
const itemsOf = (element) => [...element.querySelectorAll(ITEMS)].filter((one) => one.checkVisibility());

function makeStop(item) {
  for (const one of body()?.querySelectorAll(ITEMS) ?? []) one.tabIndex = one === item ? 0 : -1;
}

// Up and down go through a cell's own values first. Cells with nothing to follow are passed over.
function neighbour(item, [down, across]) {
  const cell = item.closest(".record-table > tbody > tr > td");
  const own = itemsOf(cell);
  let [row, column] = [cell.parentElement.sectionRowIndex, cell.cellIndex];
  let found = down && own[own.indexOf(item) + down];
  for (let next; !found && (next = body().rows[(row += down)]?.cells[(column += across)]); ) {
    found = itemsOf(next).at(down < 0 ? -1 : 0);
  }
  return found;
}

document.addEventListener("keydown", (event) => {
  if (!MOVES[event.key] || event.altKey || event.metaKey || event.shiftKey || !body()?.contains(event.target)) return;
  event.preventDefault();
  const item = neighbour(event.target, MOVES[event.key]);
  if (item) item.focus();
});
document.addEventListener("focusin", ({ target }) => body()?.contains(target) && makeStop(target));

// A refresh would take away the focus, and close what has been opened.
document.addEventListener("htmx:beforeSwap", (event) => {
  const { target } = event.detail;
  if (target.id !== "records") return;
  if (target.matches(":has(:focus-visible, details[open])")) return void (event.detail.shouldSwap = false);
  const left = target.querySelector("#table-box")?.scrollLeft;
  if (left) queueMicrotask(() => document.querySelector("#table-box")?.scrollTo({ left }));
});

const startAtFirst = () => body()?.querySelector("[tabindex='0']") || makeStop(body()?.querySelector(ITEMS));
startAtFirst();
document.addEventListener("htmx:afterSwap", startAtFirst);
