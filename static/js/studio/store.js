// The page's labels and suggestions as the server last gave them, and the edits on their way there.
// Edits go one at a time, in order. One that does not get through is sent again until it does.
// Events: "change" (new state), "status" (saved, saving or failed), "refused" (with the server's reason)
// and "learning" (the suggestions have gone out of date, or are fresh again).

import { ask } from "./asking.js";

const RETRY_SECONDS = [0.5, 1, 2, 5];
const OVERTAKEN = "This page was also changed in another tab or by someone else. It is now up to date.";

export class Store extends EventTarget {
  status = "saved";
  learning = true;
  learningError = null;
  #found = [];
  #waiting = [];
  #relearning = null;

  constructor(state, csrfToken, canEdit) {
    super();
    Object.assign(this, { state, canEdit });
    this.headers = { "Content-Type": "application/json", "X-CSRFToken": csrfToken };
  }

  // `changes` is a list of `annotator.labelling.edits.Change`, or a Travel. `marks` are drawn until it is saved.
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

  async relearn() {
    const { signal } = (this.#relearning = new AbortController());
    const answer = await ask("suggestions", signal);
    if (!answer) return;
    this.learningError = answer.error;
    if (answer.state) {
      const overtaken = answer.state.revision !== this.state.revision;
      [this.#found, this.state] = [answer.found, answer.state];
      this.dispatchEvent(new Event("change"));
      if (overtaken) this.#refuse(OVERTAKEN);
    }
    this.#setLearning(false);
  }

  async #flush() {
    while (this.#waiting.length) {
      const { id, revision, changes, found, settle } = this.#waiting[0];
      const answer = await this.#deliver(JSON.stringify({ id, revision, changes, found }));
      this.#waiting.shift();
      // Later edits build on this one. If others came between, they stay outdated, and the server judges each.
      const made = answer.error ? 0 : 1;
      const overtaken = answer.revision !== this.state.revision + made;
      if (made && answer.revision === revision + 1) for (const later of this.#waiting) later.revision = answer.revision;
      this.state = answer;
      this.dispatchEvent(new Event("change"));
      this.#setStatus(this.#waiting.length ? "saving" : "saved");
      if (answer.error || overtaken) this.#refuse(answer.error ?? OVERTAKEN);
      settle(!answer.error);
    }
    this.relearn();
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
