// The page's labels as the server last gave them, and the edits on their way there.
// Edits go one at a time, in order. One that does not get through is sent again until it does.
// Events: "change" (new state), "status" (saved, saving or failed) and "refused" (with the server's reason).

const RETRY_SECONDS = [0.5, 1, 2, 5];

export class Store extends EventTarget {
  status = "saved";
  #waiting = [];

  constructor(state, url, csrfToken) {
    super();
    Object.assign(this, { state, url, csrfToken });
  }

  // `changes` is a list of `annotator.labelling.edits.Change`, or a Travel. `marks` are drawn until it is saved.
  send(changes, marks = []) {
    this.#waiting.push({ id: crypto.getRandomValues(new Uint32Array(3)).join("-"), changes, marks });
    this.#setStatus(this.status === "failed" ? "failed" : "saving");
    if (this.#waiting.length === 1) this.#flush();
  }

  get pendingMarks() {
    return this.#waiting.flatMap((edit) => edit.marks);
  }

  async #flush() {
    while (this.#waiting.length) {
      const { id, changes } = this.#waiting[0];
      const edit = { id, revision: this.state.revision, changes };
      const { answer, conflict } = await this.#deliver(JSON.stringify(edit));
      // After a conflict the later edits, too, were made on labels that the user has not seen.
      this.#waiting.splice(0, conflict ? Infinity : 1);
      this.state = answer;
      this.dispatchEvent(new Event("change"));
      this.#setStatus(this.#waiting.length ? "saving" : "saved");
      if (answer.error) this.dispatchEvent(new CustomEvent("refused", { detail: answer.error }));
    }
  }

  async #deliver(body) {
    const headers = { "Content-Type": "application/json", "X-CSRFToken": this.csrfToken };
    for (let attempt = 0; ; attempt++) {
      const response = await fetch(this.url, { method: "POST", headers, body }).catch(() => null);
      const answer = await response?.json().catch(() => null);
      if (answer) return { answer, conflict: response.status === 409 };
      this.failure = response?.status;
      this.#setStatus("failed");
      await new Promise((resolve) => setTimeout(resolve, 1000 * (RETRY_SECONDS[attempt] ?? RETRY_SECONDS.at(-1))));
    }
  }

  #setStatus(status) {
    this.status = status;
    this.dispatchEvent(new Event("status"));
  }
}
