// Which of the page's changes this tab may undo and redo: those that it found on opening and those that it made,
// but none that came from elsewhere while it was open. `state.step` names the latest change that stands.

export class History {
  #own;
  #undone = 0;
  #shared = false;

  constructor(state) {
    this.#own = new Set([state.step]);
  }

  // The reason why the tab may not undo (-1) or redo (1), if there is one.
  objection(by, state) {
    if (!this.#shared) return null;
    if (by < 0 && state.canUndo && !this.#own.has(state.step)) return "The last change to this page was not made in this tab. Undo it where it was made, or correct its labels here.";
    if (by > 0 && state.canRedo && !this.#undone) return "That change was not undone in this tab. Redo it where it was undone.";
    return null;
  }

  // `by` is given for an undo or a redo.
  changedHere(state, by) {
    this.#undone = by ? Math.max(this.#undone - by, 0) : 0;
    if (!by || !this.#shared) this.#own.add(state.step);
  }

  changedElsewhere() {
    [this.#shared, this.#undone] = [true, 0];
  }
}
