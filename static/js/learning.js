// A link with `data-learns` leads from labelling to what comes of it, and has the rule brought up to date on the way.

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-learns]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const headers = JSON.parse(document.body.getAttribute("hx-headers"));
  await fetch(link.dataset.learns, { method: "POST", headers }).catch(() => null); // the screen says if the rule is behind
  location.assign(link.href);
});
