// Hides what covers the page and opens what is folded away. Only the view changes: marks and a sheet of our own do it,
// because the page's `style` and `hidden` attributes decide which text a value has.

import { notify } from "../notices.js";
import { byId, counted } from "./elements.js";

const SHOWN_AS = { table: "table", tr: "table-row", td: "table-cell", th: "table-cell", tbody: "table-row-group", li: "list-item", span: "inline", a: "inline" };
const NEVER = "head, head *, script, style, template, noscript, option, datalist, svg *, rp";
// In a layer, these outrank the page's own !important.
const SHEET = `@layer roller {
  [data-roller-open] { visibility: visible !important; opacity: 1 !important; content-visibility: visible !important; }
  [data-roller-open="clipped"] { height: auto !important; max-height: none !important; -webkit-line-clamp: none !important; }
  ${["block", ...Object.values(SHOWN_AS)].map((how) => `[data-roller-open="${how}"] { display: ${how} !important; position: static !important; }`).join("")}
  [data-roller-hide] { display: none !important; }
  html:has([data-roller-hide]) { overflow: auto !important; }
  html:has([data-roller-hide]) > body { overflow: visible !important; position: static !important; }
}`;

export class Clutter {
  constructor({ frame, cursor }) {
    Object.assign(this, { frame, cursor });
    this.memory = `banners ${byId("studio").dataset.project}`; // A site has the same banner on every page.
    frame.addEventListener("seek", (event) => this.#uncover(event.detail));
    frame.whenReady(() => {
      frame.document.documentElement.append(Object.assign(frame.document.createElement("style"), { textContent: SHEET }));
      if (localStorage.getItem(this.memory)) this.#hideAll(this.#banners());
    });
  }

  toggleBanners() {
    const hidden = this.#marked("hide");
    const banners = hidden.length ? [] : this.#banners();
    if (!hidden.length && !banners.length) return notify("Nothing floats over this page. To hide another element, point at it and press H.");
    for (const element of hidden) delete element.dataset.rollerHide;
    localStorage.setItem(this.memory, banners.length ? "hidden" : "");
    this.#hideAll(banners);
  }

  // Hides the floating box that the pick is in, or else its element.
  hide(pick) {
    if (!pick) return this.toggleBanners();
    const element = this.frame.element(pick.place.node);
    this.#hideAll([this.#banners().find((banner) => banner.contains(element)) ?? element]);
    this.cursor.select(null);
  }

  toggleFolded() {
    const opened = this.#marked("open");
    for (const element of opened) {
      if (element.dataset.rollerOpen === "details") element.open = false;
      delete element.dataset.rollerOpen;
    }
    const count = opened.length ? 0 : [...this.frame.document.body.querySelectorAll("*")].map((one) => [one, foldOf(one)]).filter(open).length;
    if (!opened.length) notify(count ? `Revealed ${counted(count, "element")}.` : "Nothing on this page is collapsed.", "success");
    this.#changed();
  }

  // Opens whatever keeps an element out of sight.
  #uncover(element) {
    if (element.matches(`${NEVER}, meta, link`)) return;
    if (element.checkVisibility({ visibilityProperty: true }) && !element.matches("details:not([open])")) return;
    for (let one = element; one; one = one.parentElement) open([one, foldOf(one)]);
    this.#changed();
  }

  // What floats, unless it is a frame around most of the page.
  #banners() {
    const { body } = this.frame.document;
    const floats = (one) => one.matches("dialog[open], [aria-modal=true]") || /fixed|sticky/.test(getComputedStyle(one).position);
    const isContent = (one) => one.closest("table") || one.querySelector("main") || (one.querySelectorAll("*").length > body.querySelectorAll("*").length / 2 && !one.matches("dialog, [role=dialog]"));
    return [...body.querySelectorAll("*")].filter((one) => floats(one) && one.checkVisibility() && !isContent(one));
  }

  #marked(how) {
    return [...this.frame.document.querySelectorAll(`[data-roller-${how}]`)];
  }

  #hideAll(elements) {
    for (const element of elements) element.dataset.rollerHide = "";
    this.#changed();
  }

  #changed() {
    byId("banners").ariaPressed = this.#marked("hide").length > 0;
    byId("folded").ariaPressed = this.#marked("open").length > 0;
    this.frame.moved();
  }
}

function foldOf(element) {
  if (element.matches(NEVER) || element.dataset.rollerHide !== undefined || !(element.textContent.trim() || element.querySelector("img"))) return null;
  if (element.matches("details:not([open])")) return "details";
  const style = getComputedStyle(element);
  if (style.display === "none") return SHOWN_AS[element.localName] ?? "block";
  if (/hidden|clip/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 4) return "clipped";
  return style.visibility === "hidden" || style.opacity === "0" || style.contentVisibility === "hidden" ? "unseen" : null;
}

function open([element, fold]) {
  if (fold) element.dataset.rollerOpen = fold;
  if (fold === "details") element.open = true;
  return fold;
}
