// The scripted user's eyes and stopwatch. It reads the studio, scrolls and selects; every edit is a real click or key.
async () => {
  const main = document.querySelector("script[src*='studio/main']").src;
  const { studio } = await import(main);
  const { pickAt, pickBetween, pickOfPlace, targetOf } = await import(new URL("selection.js", main));
  const { squeezed } = await import(new URL("text.js", main));
  const { frame, overlay, store, actions, cursor } = studio;
  const times = { highlight: [], suggestions: [] };
  let [input, begun] = [null, null];

  // A message posted from an animation frame arrives once that frame is painted.
  const stop = (list, start) =>
    requestAnimationFrame(() => {
      const channel = new MessageChannel();
      channel.port1.onmessage = () => list.push(performance.now() - start);
      channel.port2.postMessage(null);
    });
  for (const type of ["pointerup", "keydown"]) addEventListener(type, (event) => (input = event), { capture: true });
  store.addEventListener("status", () => {
    const byMouse = input?.type === "pointerup" && input.target === overlay.element;
    if (byMouse && overlay.element.querySelector(".box.pending")) stop(times.highlight, input.timeStamp);
    if (input) [begun, input] = [input.timeStamp, null];
  });
  store.addEventListener("learning", () => {
    if (store.learning || begun === null) return;
    stop(times.suggestions, begun);
    begun = null;
  });

  const onScreen = ({ x, y }) => {
    const corner = overlay.element.getBoundingClientRect();
    return [corner.x + x, corner.y + y];
  };

  window.user = {
    state: () => store.state,
    times: () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(() => resolve(times), 20))),
    // Stands for searching and walking with the arrow keys.
    select: (place) => cursor.select(pickOfPlace(frame, place)),
    // Scrolls to a place, and says which gesture takes it: a click, a drag, or a dialog. Null if it cannot be seen.
    aim(place) {
      const target = targetOf(frame, place);
      frame.reveal(target);
      const boxes = frame.rectangles(target);
      if (!boxes.length) return frame.element(place.node).matches("title, meta, link") ? { way: "metadata" } : null;
      const { width, height } = overlay.element.getBoundingClientRect();
      const isReachable = ({ x, y }) => x > 0 && y > 0 && x < width && y < height;
      const element = frame.element(place.node);
      const takes = (pick) => {
        if (!pick || (pick.place.attribute ?? null) !== place.attribute) return false;
        if (place.attribute) return pick.place.node === place.node && place.before === undefined;
        const holder = frame.element(pick.place.node);
        return squeezed(pick.text) === squeezed(place.quote) && (holder.contains(element) || element.contains(holder));
      };
      for (const shift of [false, true]) {
        for (const point of boxes.flatMap((box) => [box.width / 2, 3].map((across) => ({ x: box.x + across, y: box.y + box.height / 2 })))) {
          const pick = isReachable(point) && pickAt(frame, point, { whole: shift });
          if (pick && takes(actions.intent(pick).pick)) return { way: "click", shift, points: [onScreen(point)] };
        }
      }
      const [first, last] = [boxes[0], boxes.at(-1)];
      const ends = [{ x: first.left + 1, y: first.y + first.height / 2 }, { x: last.right - 1, y: last.y + last.height / 2 }];
      const isDrag = ends.every(isReachable) && Math.hypot(ends[0].x - ends[1].x, ends[0].y - ends[1].y) > 6;
      for (const shift of isDrag ? [false, true] : []) {
        const pick = pickBetween(frame, ...ends.map((point) => frame.caretAt(point)), { exact: shift });
        if (takes(pick)) return { way: "drag", shift, points: ends.map(onScreen) };
      }
      return { way: "inspector" };
    },
  };
}
