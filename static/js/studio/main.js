// Puts the studio together. Each part is a module that takes the studio.

import { Actions } from "./actions.js";
import { adviseNextPage } from "./advice.js";
import { arrive } from "./arrival.js";
import { Clutter } from "./clutter.js";
import { Cursor } from "./cursor.js";
import { byId } from "./elements.js";
import { Frame } from "./frame.js";
import { Inspector } from "./inspector.js";
import { listenToKeys } from "./keys.js";
import { drawLabels } from "./labels.js";
import { Links } from "./links.js";
import { Overlay } from "./overlay.js";
import { showPanel } from "./panel.js";
import { followPointer } from "./pointer.js";
import { proposeColumns } from "./proposal.js";
import { showRecords } from "./records.js";
import { watchSaving } from "./saving.js";
import { searchPage } from "./search.js";
import { Slots } from "./slots.js";
import { showSelection } from "./status.js";
import { Store } from "./store.js";

const given = (id) => JSON.parse(byId(id).textContent);
const frame = new Frame(byId("stage"));

export const studio = {
  frame,
  overlay: new Overlay(frame),
  cursor: new Cursor(frame),
  slots: new Slots(byId("slots"), given("chains")),
  store: new Store(given("state"), byId("studio").dataset.csrf, !byId("studio").matches(".read-only")),
};
studio.actions = new Actions(studio);
studio.inspector = new Inspector(studio);
studio.clutter = new Clutter(studio);
studio.links = new Links(studio);

const parts = [drawLabels, showSelection, followPointer, showRecords, showPanel, proposeColumns, adviseNextPage, searchPage, listenToKeys, watchSaving, arrive];
for (const part of parts) part(studio);
studio.store.relearn();
