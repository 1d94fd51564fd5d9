/** Runs before the page's scripts, and keeps track of what may yet build content. Roller asks through `roller.activity`. */
function activity() {
  const { setTimeout, clearTimeout, setInterval, clearInterval, requestAnimationFrame, requestIdleCallback } = window;
  const SHORT = 3000;
  const due = new Set();
  const repeating = new Set();
  const sharedWorkers = [];
  let depth = 0; // how many timers in a row led to the code that is running
  let restless = false;
  let lastFrame = -SHORT;
  let leaving = -SHORT;
  let changes = Math.floor(Math.random() * 1e12); // unlike the count of the page before

  window.setTimeout = function (handler, delay, ...rest) {
    if (typeof handler !== "function") return setTimeout.call(window, handler, delay, ...rest);
    const own = depth + 1;
    const run = (...given) => {
      due.delete(id);
      repeating.delete(id);
      depth = own;
      try {
        handler.apply(window, given);
      } finally {
        depth = 0;
      }
    };
    const id = setTimeout.call(window, run, delay, ...rest);
    if (!(delay > SHORT)) (own > 3 ? repeating : due).add(id); // a timer that sets itself again and again is a clock
    return id;
  };
  window.setInterval = function (handler, delay, ...rest) {
    const id = setInterval.call(window, handler, delay, ...rest);
    if (!(delay > SHORT)) repeating.add(id);
    return id;
  };
  for (const [name, clear] of Object.entries({ clearTimeout, clearInterval })) {
    window[name] = function (id) {
      due.delete(id);
      repeating.delete(id);
      clear.call(window, id);
    };
  }
  window.requestAnimationFrame = function (handler) {
    lastFrame = performance.now();
    return requestAnimationFrame.call(window, handler);
  };
  for (const name of ["WebSocket", "EventSource", "Worker", "SharedWorker"]) {
    window[name] &&= new Proxy(window[name], {
      construct(kind, given, derived) {
        restless = true;
        if (name === "SharedWorker") sharedWorkers.push(new URL(given[0], document.baseURI).href);
        return Reflect.construct(kind, given, derived);
      },
    });
  }
  new MutationObserver(() => changes++).observe(document, { subtree: true, childList: true, characterData: true });

  addEventListener("beforeunload", () => (leaving = performance.now()));

  const ask = async () => {
    await new Promise((resolve) => requestIdleCallback.call(window, resolve, { timeout: 100 }));
    const moving = document.getAnimations().some((one) => one.playState === "running");
    const framed = document.querySelector("iframe, frame, meta[http-equiv=refresh i]") !== null;
    return {
      changes,
      elements: document.getElementsByTagName("*").length,
      letters: document.body?.textContent.length ?? 0,
      timers: due.size > 0,
      restless: restless || moving || framed || repeating.size > 0 || performance.now() - lastFrame < 50,
      loading: document.readyState === "loading" || performance.now() - leaving < 500,
      sharedWorkers,
    };
  };
  Object.defineProperty(window, Symbol.for("roller.activity"), { value: ask });
}
