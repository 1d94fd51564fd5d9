/** Puts a sign-in's session storage into a tab, once: the site may renew what is in it. */
function restore(wanted, entries, time) {
  if (origin !== wanted || sessionStorage.getItem("roller.restored") >= time) return;
  for (const [name, value] of [...entries, ["roller.restored", time]]) sessionStorage.setItem(name, value);
}
