// The screen that shows a new API token, which it does only once.

import { notify } from "./notices.js";

const secret = document.getElementById("secret");
if (secret) {
  secret.addEventListener("focus", () => secret.select());
  document.getElementById("copy").addEventListener("click", async () => {
    secret.focus();
    await navigator.clipboard.writeText(secret.value);
    notify("Copied.", "success");
  });
}
