// The studio's commands, each with its keys. A button runs one by `data-command`. templates/studio/keys.html lists them.

import { notify } from "../notices.js";
import { byId } from "./elements.js";

function commandsOf({ frame, overlay, cursor, slots, store, actions, inspector, clutter, dataTree, links }) {
  const inPage = (action) => () => (action(), overlay.element.focus());
  const scroll = (screens) => () => frame.scroll({ x: frame.stage.clientWidth / 2, y: frame.stage.clientHeight / 2 }, 0, screens * frame.stage.clientHeight);
  const turn = (by) => () => {
    const pages = [...document.querySelectorAll(".page-list a:has(.state)")];
    pages[pages.findIndex((link) => link.ariaCurrent) + by]?.click();
  };
  const goOn = () => (byId("next-page") ? byId("next-page").click() : notify("Every other page is complete. Get all records, or look at the scores.", "success"));
  return {
    parent: [inPage(() => cursor.walk("parent")), "ArrowUp"],
    child: [inPage(() => cursor.walk("child")), "ArrowDown"],
    previous: [inPage(() => cursor.walk("previous")), "ArrowLeft"],
    next: [inPage(() => cursor.walk("next")), "ArrowRight"],
    press: [inPage(() => actions.press(cursor.current)), "Enter"],
    remove: [() => actions.removeCurrent(), "Delete", "Backspace"],
    leave: [inPage(() => (links.putDown(), cursor.select(null))), "Escape"],
    previousSlot: [() => slots.step(-1), "["],
    nextSlot: [() => slots.step(1), "]"],
    newSlot: [() => byId("new-slot")?.focus(), "+"],
    inspect: [() => inspector.open(cursor.current), "i"],
    part: [() => inspector.open(cursor.current, { part: true }), "p"],
    nextSuggestion: [inPage(() => actions.goToSuggestion(1)), "n"],
    previousSuggestion: [inPage(() => actions.goToSuggestion(-1)), "b"],
    accept: [() => (byId("proposal").checkVisibility() ? byId("proposal").querySelector(".primary").click() : actions.acceptCurrent()), "a"],
    acceptSlot: [() => actions.acceptSlot(), "s"],
    acceptPage: [async () => (await actions.acceptPage(links.offered)) && goOn(), "d"],
    reject: [() => actions.rejectCurrent(), "x"],
    absent: [() => actions.toggleAbsent(), "m"],
    complete: [() => actions.toggleComplete(), "c"],
    noRecords: [() => actions.noRecords(), "0"],
    regroup: [() => store.send([{ type: "Regroup" }])],
    undo: [() => actions.moveInHistory(-1), "Control+z"],
    redo: [() => actions.moveInHistory(1), "Control+Shift+z", "Control+y"],
    search: [() => (byId("search").focus(), byId("search").select()), "/"],
    hide: [() => clutter.hide(cursor.current), "h"],
    banners: [() => clutter.toggleBanners()],
    folded: [() => clutter.toggleFolded(), "r"],
    data: [() => dataTree.toggle(), "j"],
    links: [() => links.toggle(true)],
    records: [() => links.toggle(false)],
    follow: [() => links.follow(cursor.current?.place), "o"],
    toggleLinks: [() => links.toggle(), "l"],
    down: [scroll(0.9), "PageDown"],
    up: [scroll(-0.9), "PageUp"],
    goOn: [goOn, "g"],
    previousPage: [turn(-1), ","],
    nextPage: [turn(1), "."],
    help: [() => byId("keys").showModal(), "?"],
    ...Object.fromEntries([..."123456789"].map((key) => [key, [() => slots.choose(slots.all.find((slot) => slot.key === key)), key]])),
  };
}

function keyOf(event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.getModifierState("AltGraph")) return key; // how many keyboards type [ and ]
  if (event.ctrlKey || event.metaKey) return `Control+${event.shiftKey ? "Shift+" : ""}${key}`;
  return event.altKey && /^\w/.test(key) ? null : key;
}

// Fields, buttons and lists keep the keys that they have a use for.
function isTaken({ target, key }) {
  if (target.closest("dialog")) return true;
  if (target.matches("input:not([type=checkbox]), textarea, select")) return true;
  if (key === "Enter") return Boolean(target.closest("a, button, input"));
  return /^(Arrow|Page)/.test(key) && Boolean(target.closest(".records, .page-list"));
}

export function listenToKeys(studio) {
  const commands = commandsOf(studio);
  const byKey = new Map(Object.values(commands).flatMap(([run, ...keys]) => keys.map((key) => [key, run])));

  document.addEventListener("keydown", (event) => {
    if (!event.key) return; // autofill
    const leavesField = event.key === "Escape" && event.target.matches("input");
    const run = leavesField ? () => studio.overlay.element.focus() : !isTaken(event) && byKey.get(keyOf(event));
    if (!run) return;
    event.preventDefault();
    // A held key would accept page after page unseen.
    if (!event.repeat || /^(Arrow|Page|[nbzy]$)/i.test(event.key)) run();
  });
  document.addEventListener("click", (event) => commands[event.target.closest("[data-command]")?.dataset.command]?.[0]());
}
