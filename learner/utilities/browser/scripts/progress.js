/** How much content there is, and whether anything could still add to it. */
function progress() {
  const size = [document.readyState, document.querySelectorAll("*").length, document.body?.textContent.length];
  const scripted = document.querySelector("script, iframe, [onload], meta[http-equiv=refresh i]") !== null;
  return JSON.stringify([size, scripted]);
}
