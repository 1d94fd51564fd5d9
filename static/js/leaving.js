// Holds back a click that would leave the screen, or start learning, ahead of changes that are still being saved.

// `isSaving()` tells when to hold. Call `release` once all is saved, and `drop` if the user has something to see first.
export function holdLeaving(isSaving) {
  let held = null;
  const hold = (event) => {
    const control = event.target.closest("a[href], #learn, form:not(dialog *, [data-saves-itself] *) button");
    if (!control || !isSaving()) return;
    event.preventDefault();
    event.stopPropagation();
    held = control;
  };
  document.addEventListener("click", hold, { capture: true });
  return {
    release() {
      const control = held;
      held = null;
      control?.click();
    },
    drop: () => (held = null),
  };
}
