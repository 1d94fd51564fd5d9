// Times in the reader's own zone.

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
