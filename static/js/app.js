// What every screen does, asked for by data attributes.

import { notify } from "./notices.js";

document.addEventListener("click", (event) => event.target.closest("[data-dismiss]")?.closest(".toast").remove());

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit]") && event.target.value) event.target.form.requestSubmit();
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  if (event.submitter?.matches("[data-closes]")) event.target.closest("[popover]").hidePopover();
});

document.addEventListener("htmx:sendError", () => notify("Roller does not answer. Is it still running?", "error"));
document.addEventListener("htmx:responseError", (event) => {
  notify(`That did not work (error ${event.detail.xhr.status}). Reload the page and try again.`, "error");
});
