// Runs before the page is painted, so that a chosen theme never flashes. Without a choice the system decides.
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;

document.addEventListener("click", (event) => {
  if (!event.target.closest("[data-toggle-theme]")) return;
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = localStorage.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
});
