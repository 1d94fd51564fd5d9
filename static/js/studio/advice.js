// Points "Next page to label" at the page that would teach the most, once the user pauses.

import { ask } from "./asking.js";
import { byId } from "./elements.js";

const PAUSE_MS = 400;

export function adviseNextPage({ store }) {
  const [link, reason] = ["next-page", "next-reason"].map(byId);
  let [timer, asking] = [null, null];

  async function refresh() {
    const advice = await ask("advice", (asking = new AbortController()).signal);
    if (!advice) return;
    if (advice.url) [link.href, reason.textContent, reason.title] = [advice.url, advice.reason, advice.reason];
    link.dataset.advised = "";
  }

  if (!link) return;
  store.addEventListener("learning", () => {
    clearTimeout(timer);
    asking?.abort();
    delete link.dataset.advised;
    if (!store.learning) timer = setTimeout(refresh, PAUSE_MS);
  });
}
