// The controls that follow the page's state: counts, completing, accepting, undoing.

import { byId, counted, partsOf } from "./elements.js";

const STATES = { unlabelled: "Not labelled", started: "Started", recheck: "Check new slots", complete: "Complete" };

export function showPanel({ slots, store }) {
  const listed = document.querySelector(".page-list [aria-current] .state");
  const completion = byId("completion");
  const { advice, acceptPage, acceptSlot, complete, done } = partsOf(completion);

  function adviceOn({ state, labels, suggestions, unchecked }) {
    if (store.learningError) return `No suggestions: ${store.learningError}`;
    if (state === "recheck") {
      const names = unchecked.map((id) => slots.byId(id)?.name).join(", ");
      return `New since you marked this page complete: ${names}. Label what is there, then mark it again.`;
    }
    const guessed = slots.all.filter(({ id }) => id in store.reasons && suggestions.some((one) => one.slot === id));
    const named = guessed.length > 3 ? counted(guessed.length, "slot") : guessed.map((slot) => slot.name).join(", ");
    if (guessed.length) return `Guessed: ${named}. To correct one, choose it and click the right value.`;
    if (suggestions.length) return `${counted(suggestions.length, "suggestion")}. Correct any wrong ones.`;
    return labels.length ? "Mark the page complete once every value on it is labelled." : "";
  }

  function renderSlots() {
    const { labels, suggestions, absent } = store.state;
    const [labelled, suggested] = [labels, suggestions].map((values) => Map.groupBy(values, (value) => value.slot));
    for (const { id, button } of slots.all) {
      const [own, offered] = [labelled, suggested].map((values) => values.get(id)?.length ?? 0);
      button.classList.toggle("absent", absent.includes(id));
      button.querySelector(".count").textContent = own + offered ? (own + offered).toLocaleString("en") : "";
      button.title = absent.includes(id) ? "Absent on this page" : `${own} labelled, ${offered} suggested`;
    }
    byId("absent").hidden = !slots.current;
    if (store.canEdit) byId("edit-slot").hidden = !slots.current;
    byId("absent").ariaPressed = absent.includes(slots.current?.id);
    acceptSlot.disabled = store.learning || !suggested.has(slots.current?.id);
    acceptSlot.title = `Accept the suggestions for ${slots.current?.name}`;
  }

  function render() {
    const { state, labels, suggestions, canUndo, canRedo, arranged } = store.state;
    const isComplete = state === "complete";
    completion.hidden = !slots.all.length;
    completion.dataset.state = listed.dataset.state = state;
    listed.textContent = STATES[state];
    advice.textContent = isComplete ? "" : adviceOn(store.state);
    acceptPage.hidden = acceptSlot.hidden = !suggestions.length;
    acceptPage.disabled = store.learning;
    done.hidden = !isComplete;
    complete.classList.toggle("small", isComplete || suggestions.length > 0);
    const words = suggestions.length ? ["No records here", "Ignore the rest"] : ["This page has no records", "Mark page complete"];
    complete.textContent = isComplete ? "Reopen" : words[Number(labels.length > 0)];
    complete.title = suggestions.length && !isComplete ? "Marks the page complete without its suggestions (C)" : "";
    byId("no-records").hidden = labels.length + suggestions.length > 0;
    byId("no-records").dataset.case = !slots.all.length ? "no-slots" : isComplete ? "none" : "fresh";
    byId("undo").disabled = !canUndo;
    byId("redo").disabled = !canRedo;
    byId("regroup").hidden = !arranged;
    byId("studio").dataset.learning = store.learning;
    renderSlots();
  }

  byId("slot-menu")?.addEventListener("beforetoggle", ({ target: { elements }, newState }) => {
    if (newState === "open") [elements.slot.value, elements.name.value] = [slots.current.id, slots.current.chain.at(-1)];
  });
  for (const type of ["change", "learning"]) store.addEventListener(type, render);
  slots.addEventListener("change", renderSlots);
  render();
  listed.scrollIntoView({ block: "nearest" });
}
