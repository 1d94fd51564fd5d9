/** Makes lazy images and content load, as a reader who scrolls down once would. Says whether there could be any. */
async function reveal() {
  const MAX_SCREENS = 30;
  const lazy = document.querySelectorAll("img[loading=lazy i], iframe[loading=lazy i]");
  for (const element of lazy) {
    // A load that has begun goes on, so the attribute can be put back as the page wrote it.
    const written = element.getAttribute("loading");
    element.setAttribute("loading", "eager");
    await null;
    element.setAttribute("loading", written);
  }
  // The height is taken once: an endless page would never end.
  const height = Math.min(document.scrollingElement?.scrollHeight ?? 0, MAX_SCREENS * innerHeight);
  const scrolls = height > innerHeight && document.querySelector("script") !== null;
  for (let top = innerHeight; scrolls && top < height; top += innerHeight) {
    scrollTo({ top, behavior: "instant" });
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  }
  scrollTo({ top: 0, left: 0, behavior: "instant" });
  return scrolls || lazy.length > 0;
}
