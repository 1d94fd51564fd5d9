// The table of records is one stop for Tab, in which the arrow keys move. It keeps its place when it is drawn again.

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

// Sorting and filtering load the screen again, which goes on at the same column and with the focus on its heading.
const box = () => document.querySelector("#table-box");
const memory = `table ${location.pathname}`;
const { left, focus } = JSON.parse(sessionStorage.getItem(memory)) ?? {};
if (document.referrer.split("?")[0] === location.origin + location.pathname) {
  box()?.scrollTo({ left });
  document.getElementById(focus)?.focus({ preventScroll: true });
}
addEventListener("pagehide", () => {
  const focused = document.activeElement;
  const focus = focused.closest(".filter")?.id.replace("filter", "sort") ?? focused.id;
  sessionStorage.setItem(memory, JSON.stringify({ left: box()?.scrollLeft, focus }));
});

// A refresh would take away the focus, and close what has been opened.
document.addEventListener("htmx:beforeSwap", (event) => {
  const { target } = event.detail;
  if (target.id !== "records") return;
  if (target.matches(":has(:focus-visible, details[open])")) return void (event.detail.shouldSwap = false);
  const { scrollLeft: left, scrollTop: top } = box() ?? {};
  queueMicrotask(() => box()?.scrollTo({ left, top }));
});

const startAtFirst = () => body()?.querySelector("[tabindex='0']") || makeStop(body()?.querySelector(ITEMS));
startAtFirst();
document.addEventListener("htmx:afterSwap", startAtFirst);
