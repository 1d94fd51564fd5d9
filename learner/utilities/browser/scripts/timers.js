/** Runs before the page's scripts, and keeps track of the short timers that may yet build content. */
function timers() {
  const { setTimeout, clearTimeout } = window;
  const due = new Map();
  window.setTimeout = function (handler, delay, ...rest) {
    const id = setTimeout.call(window, handler, delay, ...rest);
    if (delay > 0 && delay <= 3000) due.set(id, performance.now() + Number(delay));
    return id;
  };
  window.clearTimeout = function (id) {
    due.delete(id);
    clearTimeout.call(window, id);
  };
  window[Symbol.for("roller.due")] = () => {
    due.forEach((time, id) => time < performance.now() && due.delete(id));
    return due.size > 0;
  };
}
