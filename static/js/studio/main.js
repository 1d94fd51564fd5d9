// Puts the studio together. Each part is a module that takes the same four things.

import { Frame } from "./frame.js";
import { listenToKeys } from "./keys.js";
import { drawLabels } from "./labels.js";
import { Overlay } from "./overlay.js";
import { showPanel } from "./panel.js";
import { followPointer } from "./pointer.js";
import { watchSaving } from "./saving.js";
import { Slots } from "./slots.js";
import { Store } from "./store.js";

const { save, csrf } = document.getElementById("studio").dataset;
const frame = new Frame(document.getElementById("stage"));
const studio = {
  frame,
  overlay: new Overlay(frame),
  slots: new Slots(document.getElementById("slots")),
  store: new Store(JSON.parse(document.getElementById("state").textContent), save, csrf),
};

for (const part of [drawLabels, followPointer, showPanel, listenToKeys, watchSaving]) part(studio);
