// The screen that shows a new API token, which it does only once.

import { notify } from "./notices.js";

const secret = document.getElementById("secret");
if (secret) {
  history.replaceState(null, "", location.href); // or a reload would send the form again, and make another token
  secret.addEventListener("focus", () => secret.select());
  document.getElementById("copy").addEventListener("click", async () => {
    secret.focus();
    await navigator.clipboard.writeText(secret.value);
    notify("Copied.", "success");
  });
}
