// Times in the reader's own zone, and the question before a button that cannot be undone.

const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function localise() {
  for (const time of document.querySelectorAll("time[datetime]")) time.textContent = format.format(new Date(time.dateTime));
}

localise();
document.addEventListener("htmx:afterSwap", localise);

for (const field of document.querySelectorAll("[data-own-zone]")) {
  const zone = format.resolvedOptions().timeZone;
  if ([...field.list.options].some((option) => option.value === zone)) field.value = zone;
}

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.ask;
  if (question && !confirm(question)) event.preventDefault();
});
