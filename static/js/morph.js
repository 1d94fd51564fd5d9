// Makes a part of the screen match the server's new drawing of it, in place. The elements that stay keep their focus,
// their open menus and whatever is being typed in them. Elements are paired by id, or else by tag and order.

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  const [isField, value] = [old.matches("input:not([type=hidden]), select"), old.value];
  const wanted = isField && (isEdited(old) ? value : fresh.value);
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  morphChildren(old, fresh);
  if (isField && old.value !== wanted) old.value = wanted;
}

export function morphChildren(old, fresh) {
  const unused = Map.groupBy(old.childNodes, keyOf);
  const pairs = [...fresh.childNodes].map((node) => [unused.get(keyOf(node))?.shift(), node]);
  for (const node of [...unused.values()].flat()) node.remove();
  // Moving an element takes its focus, so the others are moved around the one that has it.
  const focused = pairs.findIndex(([kept]) => kept?.contains(document.activeElement));
  let next = old.firstChild;
  for (const [at, [kept, node]] of pairs.entries()) {
    if (kept) morph(kept, node);
    if (kept === next || at === focused) next = kept.nextSibling;
    else old.insertBefore(kept ?? node, next);
  }
}

// The value that the server last gave a field.
export function storedValue(field) {
  if (!field.matches("select")) return field.defaultValue;
  return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0]).value;
}

const isEdited = (field) => field.value !== storedValue(field);

const keyOf = (node) => `${node.nodeName} ${node.getAttribute?.("id") ?? ""}`;
