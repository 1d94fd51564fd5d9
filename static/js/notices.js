// Messages that scripts show, in the same place and form as the server's.

const SECONDS = 8;

export function notify(text, level = "warning") {
  const notices = document.getElementById("notices");
  if ([...notices.children].some((toast) => toast.textContent === text)) return;
  const toast = Object.assign(document.createElement("div"), { className: `toast ${level}` });
  toast.append(Object.assign(document.createElement("p"), { textContent: text }));
  notices.append(toast);
  fade(toast);
}

// Removes a notice once there has been time to read it.
export function fade(toast) {
  setTimeout(() => toast.remove(), SECONDS * 1000);
}

// `status` is that of the server's answer, if there was one.
export function notifyOfFailure(status) {
  if (!status) notify("Roller does not answer. Is it still running?", "error");
  else if (status === 404) notify("That is gone, or you are no longer a member of this project.", "error");
  else if (status === 507) notify("That was not saved: the server's disk is full. Make room, and try again.", "error");
  else notify(`That did not work (error ${status}). Reload the page and try again.`, "error");
}
