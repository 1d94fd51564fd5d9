// Keeps one action from being done twice: by a double click, an impatient second one, or a reload.
const PATIENCE_MS = 15_000; // after which a form may be sent again, as the user may have stopped the first try
let sent = new WeakMap();

// On the window, so that it sees only the forms which the browser itself is about to send.
addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.getAttribute("method") !== "post") return;
  if (event.timeStamp - sent.get(event.target) < PATIENCE_MS) event.preventDefault();
  else sent.set(event.target, event.timeStamp);
});
addEventListener("pageshow", (event) => event.persisted && (sent = new WeakMap()));

function dropSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button[hx-post], form[hx-post] button")) return;
  event.preventDefault();
  event.stopPropagation();
}
addEventListener("click", dropSecondClick, { capture: true });

// A screen that is the answer to a form, such as one with a new secret, is reloaded without that form.
if (document.body.matches("[data-posted]")) history.replaceState(null, "", location.href);
