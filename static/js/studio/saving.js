// Shows whether the labels are saved, and holds back whatever would get ahead of them.

import { holdLeaving } from "../leaving.js";
import { notify } from "../notices.js";
import { make } from "./elements.js";

const WORDS = { saved: "Saved", saving: "Saving…", asking: "Not saved yet", failed: "Not saved" };
const KEPT = "Keep this tab open: it goes on trying.";
const CAUSES = {
  401: `you are signed out. Sign in again in another tab. ${KEPT}`,
  403: "you may no longer change this project.",
  404: "this page was deleted.",
  507: `the server's disk is full. Make room. ${KEPT}`,
};

function causeOf(status) {
  return CAUSES[status] ?? `${status ? `Roller failed (error ${status})` : "Roller does not answer"}. ${KEPT}`;
}

// A refusal may only mean that the session has ended or is a new one, whose token the next try then carries.
// Resolves to the status that tells the true cause, or null if the next try should get through.
async function renewToken(store) {
  const response = await fetch(location.pathname, { headers: { "Content-Type": "application/json" } });
  if (!response.ok) return response.status;
  const studio = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("studio");
  store.headers["X-CSRFToken"] = studio.dataset.csrf;
  return studio.matches(".read-only") ? 403 : null;
}

export function watchSaving({ store }) {
  const indicator = document.getElementById("saving");
  const notice = make("div", { className: "toast error", id: "unsaved", role: "alert" });
  const leaving = holdLeaving(() => store.status === "saving");

  async function explain() {
    const status = store.failure === 403 ? await renewToken(store).catch(() => undefined) : store.failure;
    if (status === null || store.status !== "failed") return;
    const text = `Your last changes are not saved: ${causeOf(status)}`;
    if (notice.textContent !== text) notice.replaceChildren(make("p", { textContent: text }));
    if (!notice.isConnected) document.getElementById("notices").append(notice);
  }

  store.addEventListener("status", () => {
    indicator.dataset.status = store.status;
    indicator.textContent = WORDS[store.status];
    if (store.status === "failed") explain();
    else notice.remove();
    if (store.status === "saved") leaving.release();
  });
  store.addEventListener("refused", (event) => notify(event.detail));
  for (const type of ["unmade", "removed"]) store.addEventListener(type, leaving.drop);

  // A job's poll would lead to the sign-in screen, and away from the edits that wait.
  document.addEventListener("htmx:beforeOnLoad", (event) => {
    if (event.detail.xhr.status === 401 && store.status !== "saved") event.preventDefault();
  });
  addEventListener("beforeunload", (event) => store.status === "saved" || event.preventDefault());
}
