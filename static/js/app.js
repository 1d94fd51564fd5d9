// What every screen does, asked for by data attributes.

import "./learning.js";
import { notify, notifyOfFailure } from "./notices.js";
import "./once.js";
import { tooMuchIn } from "./uploads.js";

document.addEventListener("click", (event) => event.target.closest("[data-dismiss]")?.closest(".toast").remove());

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit]") && event.target.value) event.target.form.requestSubmit();
});

document.addEventListener("submit", (event) => {
  const refusal = tooMuchIn(event.target);
  if (refusal) {
    event.preventDefault();
    for (const input of event.target.querySelectorAll("input[type=file]")) input.value = "";
    return notify(refusal, "error");
  }
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
    if (event.target.dataset.confirm) event.target.reset(); // or it would show a change that was not made
  }
  if (event.submitter?.matches("[data-closes]")) event.target.closest("[popover]").hidePopover();
});

// A menu whose form is fetched as it opens does not show the old one meanwhile, which would be replaced in mid-use.
for (const menu of document.querySelectorAll("[popover][data-fetched]")) {
  menu.addEventListener("beforetoggle", (event) => event.newState === "open" && menu.replaceChildren());
}

// A part of the screen that the server no longer gives, as to a member who was removed, is not asked for again.
const gone = new WeakSet();
for (const type of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(type, ({ detail: { elt, xhr } }) => {
    if ([403, 404].includes(xhr.status) && elt.matches("[hx-trigger*=every]")) gone.add(elt);
    notifyOfFailure(xhr.status);
  });
}
document.addEventListener("htmx:beforeRequest", (event) => gone.has(event.detail.elt) && event.preventDefault());

// Back may bring a screen out of the browser's memory. The parts that follow jobs then catch up.
addEventListener("pageshow", (event) => event.persisted && document.body.dispatchEvent(new Event("job-ended")));

// A file may have been dropped before this script came. On Back or a reload, it is the browser that put it there.
if (performance.getEntriesByType("navigation")[0]?.type === "navigate") {
  [...document.querySelectorAll("[type=file][data-submit]")].find((input) => input.value)?.form.requestSubmit();
}
