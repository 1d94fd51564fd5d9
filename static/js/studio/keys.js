// The studio's keys.

export function listenToKeys({ frame, slots, store }) {
  const middle = () => ({ x: frame.stage.clientWidth / 2, y: frame.stage.clientHeight / 2 });

  function actionOf(event) {
    if (event.ctrlKey || event.metaKey) {
      const by = { z: event.shiftKey ? 1 : -1, y: 1 }[event.key.toLowerCase()];
      return by && (() => store.send({ type: "Travel", by }));
    }
    const pages = { PageDown: 0.9, PageUp: -0.9 }[event.key];
    if (pages) return () => frame.scroll(middle(), 0, pages * frame.stage.clientHeight);
    const slot = slots.all.find((one) => one.key === event.key);
    return slot && (() => slots.choose(slot));
  }

  document.addEventListener("keydown", (event) => {
    const action = !event.altKey && !event.target.matches("input, textarea, select") && actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
