// Shows whether the labels are saved, and holds back whatever would get ahead of them.

import { notify } from "../notices.js";

const WORDS = { saved: "Saved", saving: "Saving…", failed: "Not saved. Trying again…" };
const LASTING = { 401: "you are signed out", 403: "your sign-in has changed", 404: "this page was deleted" };

export function watchSaving({ store }) {
  const indicator = document.getElementById("saving");
  let afterwards = null;

  store.addEventListener("status", () => {
    const cause = store.status === "failed" && LASTING[store.failure];
    indicator.dataset.status = store.status;
    indicator.textContent = cause ? `Not saved: ${cause}. Reload the page.` : WORDS[store.status];
    if (store.status !== "saved") return;
    const held = afterwards;
    afterwards = null;
    held?.click();
  });
  store.addEventListener("refused", (event) => notify(event.detail));

  const hold = (event) => {
    const control = event.target.closest("a[href], #learn, form:not(dialog *) button");
    if (!control || store.status !== "saving") return;
    event.preventDefault();
    event.stopPropagation();
    afterwards = control;
  };
  document.addEventListener("click", hold, { capture: true });
  addEventListener("beforeunload", (event) => store.status === "saved" || event.preventDefault());
}
