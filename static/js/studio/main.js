// Puts the studio together. Each part is a module that takes the studio.

import { Actions } from "./actions.js";
import { adviseNextPage } from "./advice.js";
import { arrive } from "./arrival.js";
import { Clutter } from "./clutter.js";
import { Cursor } from "./cursor.js";
import { DataTree } from "./data_tree.js";
import { byId } from "./elements.js";
import { Frame } from "./frame.js";
import { Inspector } from "./inspector.js";
import { listenToKeys } from "./keys.js";
import { drawLabels } from "./labels.js";
import { askAboutLacking } from "./lacking.js";
import { Links } from "./links.js";
import { Overlay } from "./overlay.js";
import { showPanel } from "./panel.js";
import { followPointer } from "./pointer.js";
import { proposeColumns } from "./proposal.js";
import { showRecords } from "./records.js";
import { announceRemovals } from "./removals.js";
import { watchSaving } from "./saving.js";
import { searchPage } from "./search.js";
import { Slots } from "./slots.js";
import { showSelection } from "./status.js";
import { Store } from "./store.js";

const frame = new Frame(byId("stage"));
const store = new Store(JSON.parse(byId("state").textContent), byId("studio").dataset.csrf, !byId("studio").matches(".read-only"));

export const studio = {
  frame,
  overlay: new Overlay(frame),
  cursor: new Cursor(frame),
  slots: new Slots(store),
  store,
};
studio.actions = new Actions(studio);
studio.inspector = new Inspector(studio);
studio.clutter = new Clutter(studio);
studio.dataTree = new DataTree(studio);
studio.links = new Links(studio);

const parts = [drawLabels, showSelection, followPointer, showRecords, showPanel, proposeColumns, adviseNextPage, searchPage, listenToKeys, watchSaving, announceRemovals, askAboutLacking, arrive];
for (const part of parts) part(studio);
store.relearn();
// Coming back from another tab, the user sees what was done there before acting on it.
document.addEventListener("visibilitychange", () => document.hidden || store.status !== "saved" || store.relearn());
