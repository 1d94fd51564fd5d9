// The form that imports a project: it shows that work is going on, and spares an upload that would be refused.

import { notify } from "./notices.js";
import { tooMuchIn } from "./uploads.js";

const form = document.getElementById("import");
const input = form.querySelector("[type=file]");

function showBusy(busy) {
  form.querySelector(".file-button").hidden = busy;
  form.querySelector("[role=status]").hidden = !busy;
}

form.addEventListener("submit", (event) => {
  const [file] = input.files;
  if (!tooMuchIn(form)) return showBusy(true);
  event.preventDefault();
  notify(`${file.name} is too big to upload. On the server, run: roller projects import FILE`, "error");
  form.reset();
});

addEventListener("pageshow", () => {
  showBusy(false);
  form.reset();
});
