// Lights up, in the page beside the rule, what the slot, clause or condition under the pointer or the focus matches.

import { Frame } from "../studio/frame.js";
import { Overlay } from "../studio/overlay.js";
import { targetOf } from "../studio/selection.js";

function watch(preview) {
  const frame = new Frame(preview.querySelector(".stage"));
  const overlay = new Overlay(frame);
  const status = preview.querySelector("#match-count");
  const wording = document.getElementById("wording");
  const answers = new Map();
  let current;

  function answerTo(query) {
    if (!answers.has(query)) {
      const asked = fetch(`${preview.dataset.address}&${query}`).then((response) => response.json());
      asked.catch(() => answers.delete(query));
      answers.set(query, asked);
    }
    return answers.get(query);
  }

  async function show(part) {
    current?.classList.remove("shown");
    current = part;
    part.classList.add("shown");
    const answer = await answerTo(part.dataset.matches).catch(() => null);
    if (part !== current) return;
    const { colour } = part.closest("[data-colour]").dataset;
    const marks = (answer?.places ?? []).map((place) => ({ target: targetOf(frame, place), colour }));
    const visible = marks.filter(({ target }) => target && frame.rectangles(target).length);
    const inView = (box) => box.bottom > 0 && box.top < frame.stage.clientHeight;
    if (visible.length && !visible.some(({ target }) => frame.rectangles(target).some(inView))) {
      // Not `frame.reveal`, which would also scroll the rule away from under the pointer.
      const top = visible[0].target.getBoundingClientRect().top - frame.iframe.contentWindow.innerHeight / 3;
      frame.iframe.contentWindow.scrollBy({ top, behavior: "instant" });
    }
    overlay.show("matches", visible);
    status.textContent = answer ? counted(answer, visible.length) : "The matches could not be loaded.";
  }

  // The last one stays lit, so that the pointer is free to scroll the page.
  for (const type of ["pointerover", "focusin"]) {
    wording.addEventListener(type, (event) => {
      const part = event.target.closest("[data-matches]");
      if (part && part !== current) show(part);
    });
  }
  frame.whenReady(() => current && show(current));
}

function counted({ count, noun }, drawn) {
  if (!count) return `No ${noun} on this page`;
  return `${count} ${noun}${count === 1 ? "" : "s"} on this page${drawn < count ? `, ${drawn} drawn` : ""}`;
}

const preview = document.getElementById("preview");
if (preview) watch(preview);

// A frame is watched for as long as its document lives, so a new rule brings a new document.
document.getElementById("live").addEventListener("htmx:beforeRequest", (event) => {
  event.preventDefault();
  location.reload();
});
