// Questions to the server about the open page.

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

// The answer, which may be {error}, or null if the question was withdrawn by `signal`.
// The server drops work that has to give way (204), and is then asked again.
export async function ask(question, signal) {
  for (let failures = 0, seconds = 0.5; !signal?.aborted; seconds = Math.min(1.5 * seconds, 3)) {
    const response = await fetch(question, { signal, headers: { "Content-Type": "application/json" } }).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (signal?.aborted) break;
    if (answer) return answer;
    if (response?.status !== 204 && ++failures > 2) return { error: "Roller does not answer." };
    await pause(seconds);
  }
  return null;
}
