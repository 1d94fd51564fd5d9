// The page's labels and suggestions as the server last gave them, and the edits on their way there.
// Edits go one at a time, in order. One that does not get through is sent again until it does.
// Events: "change" (new state), "status" (saved, saving, asking or failed), "unmade" (an edit came to nothing),
// "refused" (with a reason to show), "removed" (with labels that an edit swept away) and "learning" (the suggestions
// have gone out of date, or are fresh again).

import { ask } from "./asking.js";
import { History } from "./history.js";

const RETRY_SECONDS = [0.5, 1, 2, 5];
const OVERTAKEN = "This page was also changed in another tab or by someone else. It is now up to date.";

// The labels that an edit removed, unless that is only the one which the user pointed at.
function sweptAway(changes, before, after) {
  if (!Array.isArray(changes)) return [];
  const [slots, staying] = [after.slots, after.labels].map((all) => new Set(all.map((one) => one.id)));
  const gone = before.labels.filter((label) => slots.has(label.slot) && !staying.has(label.id));
  const pointedAt = changes.filter(({ type }) => ["AddLabel", "RemoveLabel", "Reject"].includes(type));
  return gone.length > pointedAt.length ? gone : [];
}

export class Store extends EventTarget {
  status = "saved";
  learning = true;
  learningError = null;
  // For each slot whose suggestions are guesses, why they were taken.
  reasons = {};
  // Takes the ids of slots that a page which is being completed lacks, and resolves to whether to complete it anyway.
  confirmLacking = null;
  #history;
  #found = [];
  #waiting = [];
  #relearning = null;

  constructor(state, csrfToken, canEdit) {
    super();
    Object.assign(this, { state, canEdit });
    this.#history = new History(state);
    this.headers = { "Content-Type": "application/json", "X-CSRFToken": csrfToken };
  }

  // `changes` is a list of `annotator.labelling.edits.Change`, or a HistoryMove. `marks` are drawn until it is saved.
  // Resolves to whether the edit was made.
  send(changes, marks = []) {
    if (!this.canEdit) {
      this.#refuse("You can view this project, but not label it.");
      return Promise.resolve(false);
    }
    const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    return new Promise((settle) => {
      this.#waiting.push({ id, changes, marks, settle, found: this.#found, revision: this.state.revision });
      this.#relearning?.abort();
      this.#setStatus(this.status === "failed" ? "failed" : "saving");
      this.#setLearning(true);
      if (this.#waiting.length === 1) this.#flush();
    });
  }

  get pendingMarks() {
    return this.#waiting.flatMap((edit) => edit.marks);
  }

  // Fetches fresh suggestions, and with them the labels that were changed elsewhere.
  async relearn() {
    this.#relearning?.abort();
    const { signal } = (this.#relearning = new AbortController());
    const answer = await ask("suggestions", signal);
    if (!answer) return;
    this.learningError = answer.error;
    if (answer.state) {
      [this.#found, this.reasons] = [answer.found, answer.reasons];
      if (this.#take(answer.state, false)) this.#refuse(OVERTAKEN);
    }
    this.#setLearning(false);
  }

  async #flush() {
    while (this.#waiting.length) {
      const [edit, before] = [this.#waiting[0], this.state];
      const { state, made, error } = await this.#attempt(edit);
      this.#waiting.shift();
      // Later edits build on this one. If others came between, they stay outdated, and the server judges each.
      if (made && state.revision === edit.revision + 1) for (const later of this.#waiting) later.revision = state.revision;
      const overtaken = this.#take(state, made);
      if (made) this.#history.changedHere(state, edit.changes.by);
      const labels = made && !overtaken ? sweptAway(edit.changes, before, state) : [];
      if (labels.length) this.dispatchEvent(new CustomEvent("removed", { detail: { labels, before: before.step } }));
      if (!made) this.dispatchEvent(new Event("unmade"));
      this.#setStatus(this.#waiting.length ? "saving" : "saved");
      if (error || overtaken) this.#refuse(error ?? OVERTAKEN);
      edit.settle(made);
    }
    this.relearn();
  }

  async #attempt({ id, revision, changes, found }) {
    const objection = changes.by && this.#history.objection(changes.by, this.state);
    if (objection) return { state: this.state, made: false, error: objection };
    let state = await this.#deliver(JSON.stringify({ id, revision, changes, found, asks: true }));
    if (state.lacking) {
      if (this.#take(state, false)) this.#refuse(OVERTAKEN);
      this.#setStatus("asking");
      if (!(await this.confirmLacking(state.lacking))) return { state, made: false };
      this.#setStatus("saving");
      state = await this.#deliver(JSON.stringify({ id, revision, changes, found }));
    }
    return { state, made: !state.error, error: state.error };
  }

  // Returns whether the state has changes from elsewhere, besides the one that this tab has `made`.
  #take(state, made) {
    const overtaken = state.revision !== this.state.revision + Number(made);
    if (overtaken) this.#history.changedElsewhere();
    this.state = state;
    this.dispatchEvent(new Event("change"));
    return overtaken;
  }

  async #deliver(body) {
    for (let attempt = 0; ; attempt++) {
      const response = await fetch("save", { method: "POST", headers: this.headers, body }).catch(() => null);
      const answer = await response?.json().catch(() => null);
      if (answer?.labels) return answer;
      this.failure = response?.status;
      this.#setStatus("failed");
      await new Promise((resolve) => setTimeout(resolve, 1000 * (RETRY_SECONDS[attempt] ?? RETRY_SECONDS.at(-1))));
    }
  }

  #refuse(reason) {
    this.dispatchEvent(new CustomEvent("refused", { detail: reason }));
  }

  #setStatus(status) {
    this.status = status;
    this.dispatchEvent(new Event("status"));
  }

  #setLearning(learning) {
    this.learning = learning;
    this.dispatchEvent(new Event("learning"));
  }
}
