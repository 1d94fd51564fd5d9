// What Roller asks of, and does to, the elements of the page that `freeze` wrote last. They are given by their marks.

const frames = () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
const parentOf = (element) => element.assignedSlot ?? element.parentElement ?? element.getRootNode().host ?? null;

function isVisible(element) {
  const box = element.getBoundingClientRect();
  const hasRoom = box.width > 0 || box.height > 0 || getComputedStyle(element).display === "contents";
  return hasRoom && getComputedStyle(element).visibility === "visible";
}

/** The nearest box around the element that scrolls up and down, or else the page. */
function scrollerOf(element) {
  for (let box = element; box && box !== box.ownerDocument.documentElement; box = parentOf(box)) {
    const scrolls = /auto|scroll/.test(getComputedStyle(box).overflowY);
    if (scrolls && box.scrollHeight > box.clientHeight + 5 && box.clientHeight > 0) return box;
  }
  return element.ownerDocument.scrollingElement;
}

/** The scroller that `position` found, as the rows that led to it may be gone. */
const scroller = () => (globalThis.rollerScroller?.isConnected ? globalThis.rollerScroller : document.scrollingElement);

const ACTIONS = {
  visible: isVisible,

  /** Whether something lies over it, such as a dialog's backdrop. */
  covered(element) {
    element.scrollIntoView({ block: "nearest", behavior: "instant" });
    const box = element.getBoundingClientRect();
    const top = element.getRootNode().elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
    return !isVisible(element) || !(element.contains(top) || top?.contains(element)) || top === document.documentElement;
  },

  /** Events go to the element itself, so that a banner which lies over it is never what gets clicked. */
  click(element) {
    element.closest("a[target], form[target]")?.removeAttribute("target");
    element.scrollIntoView({ block: "nearest", behavior: "instant" });
    const box = element.getBoundingClientRect();
    const at = { clientX: box.left + box.width / 2, clientY: box.top + box.height / 2 };
    const how = { ...at, bubbles: true, cancelable: true, composed: true, view: element.ownerDocument.defaultView };
    for (const type of ["pointerover", "mouseover", "pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
      const Kind = type.startsWith("pointer") ? PointerEvent : MouseEvent;
      const buttons = +type.endsWith("down");
      const goesOn = element.dispatchEvent(new Kind(type, { ...how, buttons, detail: 1, pointerType: "mouse", isPrimary: true }));
      if (type === "mousedown" && goesOn) element.focus?.();
    }
    return true;
  },

  /** Readies a field for typing that replaces its text. True for one of a row of boxes that take a character each. */
  select(element) {
    element.focus();
    if (element.select) element.select();
    else getSelection().selectAllChildren(element);
    return element.maxLength === 1;
  },

  /** Ends typing. Fields for dates, colours and ranges take no typed text. */
  typed(element, text) {
    if (/^(date|time|month|week|color|range)/.test(element.type) || (!text && "value" in element)) {
      element.value = text;
      element.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true }));
    }
    element.dispatchEvent(new KeyboardEvent("keyup", { bubbles: true, key: text.slice(-1) }));
    element.dispatchEvent(new Event("change", { bubbles: true }));
    return true;
  },

  choose(option) {
    option.selected = true;
    for (const type of ["input", "change"]) option.closest("select").dispatchEvent(new Event(type, { bubbles: true }));
    return true;
  },

  /** Its top and left within all that its scroller holds. */
  position(element, _, index) {
    if (index === 0) globalThis.rollerScroller = scrollerOf(element);
    const [box, around] = [element.getBoundingClientRect(), scroller()];
    const offset = around === around.ownerDocument.scrollingElement ? 0 : around.getBoundingClientRect().top;
    return [Math.round(box.top - offset + around.scrollTop), Math.round(box.left)];
  },
};

/** Scrolls to `top`, if that is given, and says where the scroller stands. At its end it moves up and down again. */
async function scroll(top) {
  const box = scroller();
  if (top !== null) {
    if (box.scrollTop + box.clientHeight >= box.scrollHeight - 2 && top >= box.scrollTop) {
      box.scrollTo({ top: box.scrollTop - box.clientHeight, behavior: "instant" });
      await frames();
    }
    box.scrollTo({ top, behavior: "instant" });
    await frames();
  }
  return { top: Math.round(box.scrollTop), view: box.clientHeight, height: box.scrollHeight };
}

/** The answer of an action for each element; null for one that has left the page. */
async function elements(action, marks, argument) {
  if (action === "scroll") return JSON.stringify(await scroll(argument));
  const found = marks.map((mark) => globalThis.rollerElements?.[mark]);
  return JSON.stringify(found.map((one, index) => (one?.isConnected ? ACTIONS[action](one, argument, index) : null)));
}
