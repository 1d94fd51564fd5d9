// The records on the right: labels and suggestions together, as they would be if all were accepted.

import { byId, copyOf, counted, shortened } from "./elements.js";
import { markOf, trustIn } from "./labels.js";
import { pickOfPlace } from "./selection.js";
import { inPageOrder, isShared, isSuggestion } from "./values.js";

const BATCH = 30; // Records are drawn as the list is scrolled: a table may have thousands of values.

export function showRecords(studio) {
  const { frame, overlay, slots, store, actions, inspector } = studio;
  const [shared, list, rejections, heading] = ["shared-values", "record-list", "rejections", "records-tab"].map(byId);
  const scroller = list.parentElement;
  let known = new Set(store.state.labels.map((label) => label.id));
  let [records, drawn] = [[], 0];

  function lighting(element, values) {
    const light = (event) => {
      event.stopPropagation();
      overlay.show("lit", values.map((value) => ({ ...markOf(studio, value, "lit"), tag: null })));
    };
    element.addEventListener("pointerover", light);
    element.addEventListener("focusin", light);
    return element;
  }

  function row(value, template, buttons) {
    const { root, name, quote, ...parts } = copyOf(template);
    const slot = slots.byId(value.slot);
    root.classList.add(`colour-${slot.colour}`);
    name.textContent = name.title = slot.chain.at(-1);
    quote.textContent = quote.title = shortened(value.place.quote, 200);
    quote.onclick = () => actions.show(value);
    for (const [part, [verb, action]] of Object.entries(buttons)) {
      Object.assign(parts[part], { ariaLabel: `${verb} ${shortened(value.place.quote, 40)}`, onclick: action });
    }
    return lighting(root, [value]);
  }

  function valueRow(value) {
    if (isSuggestion(value)) {
      const root = row(value, "suggestion-row", { accept: ["Accept", () => actions.accept([value])], reject: ["Reject", () => actions.reject([value])] });
      root.classList.add(trustIn(value));
      return root;
    }
    const more = () => inspector.open(pickOfPlace(frame, value.place), { label: value });
    const root = row(value, "label-row", { more: ["More for", more], remove: ["Remove", () => actions.remove(value)] });
    root.dataset.label = value.id;
    return root;
  }

  function card(values, depth, name, index) {
    const { root, title, join, accept, reject } = copyOf("record-card");
    const suggested = values.filter(isSuggestion);
    const unconfirmed = suggested.length === values.length;
    title.textContent = isShared(values[0]) ? "In every record" : `${name} ${index + 1}`;
    root.classList.toggle("suggested", unconfirmed);
    [join.hidden, accept.hidden, reject.hidden] = [!index || unconfirmed, !suggested.length, !unconfirmed || isShared(values[0])];
    join.onclick = () => store.send([{ type: "JoinRecord", record: values.find((one) => one.id).records[depth] }]);
    accept.onclick = () => actions.accept(suggested, { asShown: true });
    reject.onclick = () => actions.reject(suggested);
    const bySlot = values.toSorted((one, other) => slots.byId(one.slot).order - slots.byId(other.slot).order);
    root.append(...bySlot.filter((one) => one.records.length === depth + 1).map(valueRow));
    const nested = bySlot.filter((one) => one.records.length > depth + 1);
    for (const [inner, own] of Map.groupBy(nested, (one) => slots.byId(one.slot).chain[depth])) {
      root.append(...recordsOf(own, depth + 1).map((members, at) => card(members, depth + 1, inner, at)));
    }
    return lighting(root, values);
  }

  function drawUpTo(count) {
    list.append(...records.slice(drawn, count).map((values, at) => card(values, 0, list.dataset.name, drawn + at)));
    drawn = list.childElementCount;
  }

  function render() {
    const { labels, suggestions, rejected } = store.state;
    const buttons = () => [...scroller.querySelectorAll("button")];
    const [scrolled, focused] = [scroller.scrollTop, buttons().indexOf(document.activeElement)];
    const added = labels.filter((label) => !known.has(label.id));
    const { true: inEvery, false: inOne = [] } = Object.groupBy([...labels, ...suggestions], isShared);
    records = recordsOf(inOne, 0);
    shared.replaceChildren(...(inEvery ? [card(inEvery, 0, list.dataset.name, 0)] : []));
    const newest = added.length === 1 ? records.findIndex((values) => values.includes(added[0])) : -1;
    const wanted = Math.max(drawn, BATCH, newest + 2);
    drawn = 0;
    list.replaceChildren();
    drawUpTo(wanted);
    const takeBack = (one) => row(one, "rejection-row", { remove: ["Take back rejecting", () => actions.reject([one], false)] });
    rejections.replaceChildren(rejections.firstElementChild, ...rejected.map(takeBack));
    rejections.hidden = !rejected.length;
    heading.textContent = counted(records.length, "record");
    scroller.scrollTop = scrolled;
    if (focused >= 0) (buttons()[focused] ?? scroller).focus({ preventScroll: true });
    if (newest >= 0) list.querySelector(`[data-label="${added[0].id}"]`)?.scrollIntoView({ block: "nearest" });
    known = new Set(labels.map((label) => label.id));
    overlay.show("lit", []);
  }

  scroller.addEventListener("scroll", () => scroller.scrollHeight - scroller.scrollTop < 3 * scroller.clientHeight && drawUpTo(drawn + BATCH));
  for (const type of ["pointerleave", "focusout"]) scroller.addEventListener(type, () => overlay.show("lit", []));
  store.addEventListener("change", render);
  render();
}

function recordsOf(values, depth) {
  return [...Map.groupBy(values.toSorted(inPageOrder), (value) => value.records[depth]).values()];
}
