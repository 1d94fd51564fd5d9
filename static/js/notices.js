// Messages that scripts show, in the same place and form as the server's.

const SECONDS = 8;

export function notify(text, level = "warning") {
  const notices = document.getElementById("notices");
  if ([...notices.children].some((toast) => toast.textContent === text)) return;
  const toast = Object.assign(document.createElement("div"), { className: `toast ${level}` });
  toast.append(Object.assign(document.createElement("p"), { textContent: text }));
  notices.append(toast);
  setTimeout(() => toast.remove(), SECONDS * 1000);
}
