// STYLES, the computed properties that are recorded, is defined by the caller.

/** An element's box in page coordinates followed by its styles, or null if it has no box. */
function rowOf(element, left = window.scrollX, top = window.scrollY) {
  if (!Element.prototype.getClientRects.call(element).length) return null;
  const box = Element.prototype.getBoundingClientRect.call(element);
  const style = getComputedStyle(element);
  const place = [box.left + left, box.top + top, box.width, box.height].map((value) => Math.round(value * 10) / 10);
  return place.concat(STYLES.map((name) => style.getPropertyValue(name)));
}

/** The rows of the elements that `attribute` numbers. One string crosses to Python much faster than objects do. */
function boxes(attribute, count) {
  const rows = new Array(count).fill(null);
  for (const element of document.querySelectorAll(`[${attribute}]`)) {
    rows[Element.prototype.getAttribute.call(element, attribute)] ??= rowOf(element);
  }
  return JSON.stringify(rows);
}
