// What every screen does, asked for by data attributes.

import { notify } from "./notices.js";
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
  if (question && !confirm(question)) event.preventDefault();
  if (event.submitter?.matches("[data-closes]")) event.target.closest("[popover]").hidePopover();
});

document.addEventListener("htmx:sendError", () => notify("Roller does not answer. Is it still running?", "error"));
document.addEventListener("htmx:responseError", (event) => {
  const { status } = event.detail.xhr;
  if (status === 507) notify("That was not saved: the server's disk is full. Make room, and try again.", "error");
  else notify(`That did not work (error ${status}). Reload the page and try again.`, "error");
});

// A file may have been dropped before this script came. On Back or a reload, it is the browser that put it there.
if (performance.getEntriesByType("navigation")[0]?.type === "navigate") {
  [...document.querySelectorAll("[type=file][data-submit]")].find((input) => input.value)?.form.requestSubmit();
}
