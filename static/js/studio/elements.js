// Making the studio's own elements. Whatever comes from a page goes in as text.

export const byId = (id) => document.getElementById(id);

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// A copy of one of the templates in templates/studio/, with its parts by their `data-part` names.
export function copyOf(id) {
  const root = byId(id).content.firstElementChild.cloneNode(true);
  return { root, ...partsOf(root) };
}

export function partsOf(root) {
  return Object.fromEntries([...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
}
