// Check a sample: marks the extracted values in the page, takes an answer by key, and ticks the wrong values.

import { Frame } from "./studio/frame.js";
import { Overlay } from "./studio/overlay.js";
import { covers, targetOf } from "./studio/selection.js";

const form = document.getElementById("verdict");
const tickOf = (number) => form.querySelector(`[name=wrong][value="${number}"]`);

function answerByKey(event) {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || !/^[a-z]$/i.test(event.key)) return;
  if (!event.target.closest("input, select, textarea")) form.querySelector(`[aria-keyshortcuts="${event.key.toLowerCase()}"]`)?.click();
}

// A wrong value mostly stands in the place of a right one, which is then missing.
function countTicks({ target }) {
  const slot = target.dataset.all ?? target.dataset.slot;
  if (!slot) return;
  const others = [...form.querySelectorAll(`[data-slot="${slot}"]`)].filter((one) => one.checked !== target.checked);
  const ticks = target.dataset.all ? others : [target];
  for (const tick of ticks) tick.checked = target.checked;
  const missed = form.elements[`missed-${slot}`];
  missed.value = Math.max(Number(missed.value) + (target.checked ? ticks.length : -ticks.length), 0);
}

function showMissing() {
  const counts = [...form.querySelectorAll("[name^=missed-]")].map((input) => Number(input.value));
  document.getElementById("missing").textContent = counts.reduce((sum, count) => sum + count, 0);
}

function markValues(stage) {
  const frame = new Frame(stage);
  const overlay = new Overlay(frame);
  frame.whenReady(() => {
    const marks = JSON.parse(document.getElementById("marks").textContent)
      .map((mark) => ({ ...mark, target: targetOf(frame, mark.place) }))
      .filter(({ target }) => target);
    const draw = () => {
      const wrong = new Set(new FormData(form).getAll("wrong").map(Number));
      overlay.show("values", marks.map((mark) => ({ ...mark, kind: wrong.has(mark.number) ? "rejected" : "" })));
    };
    const scrollTo = (mark) => {
      const { top, bottom } = mark.target.getBoundingClientRect();
      const view = frame.iframe.contentWindow;
      if (top < 0 || bottom > view.innerHeight) view.scrollBy({ top: top - view.innerHeight / 3, behavior: "instant" });
    };
    const isSeen = ({ target }) => frame.rectangles(target).length;
    draw();
    marks.filter(isSeen).slice(0, 1).forEach(scrollTo);
    form.addEventListener("change", draw);
    for (const type of ["pointerover", "focusin"]) {
      form.addEventListener(type, ({ target }) => {
        const lit = marks.filter(({ number }) => `${number}` === target.closest(".value")?.dataset.number).filter(isSeen);
        lit.forEach(scrollTo);
        overlay.show("lit", lit.map((mark) => ({ ...mark, tag: null, kind: "lit" })));
      });
    }
    overlay.element.addEventListener("click", (event) => {
      const mark = marks.findLast(({ target }) => covers(frame, target, overlay.pointOf(event)));
      if (mark) tickOf(mark.number)?.click();
    });
    overlay.element.addEventListener("pointermove", (event) => {
      if (event.pointerType === "touch") frame.scroll(overlay.pointOf(event), -event.movementX, -event.movementY);
    });
  });
}

if (form) {
  document.addEventListener("keydown", answerByKey);
  form.addEventListener("change", countTicks);
  form.addEventListener("change", showMissing);
  const stage = document.querySelector(".stage");
  if (stage) markValues(stage);
}
