// What the user does on the copy of a live page, as `annotator.labelling.gestures` takes it.
// Typed texts wait for the click or key that follows them, so that a form is filled in without a pause between its fields.

import { byId, make, partsOf } from "./elements.js";
import { numberOf } from "./frame.js";
import { Overlay } from "./overlay.js";

const NO_TEXT = ["hidden", "submit", "button", "image", "reset", "checkbox", "radio", "file"].map((type) => `[type=${type} i]`);
const FIELDS = `input:not(${NO_TEXT}), textarea, [role=textbox]`;
const CONTROLS = "a, button, summary, input, select, textarea, [role=button], [role=link], [role=tab], [role=menuitem], [role=option], [role=textbox]";
const ROWS = 12; // Options that show at a time.

export class Gestures {
  #typed = new Map();
  #field = null;
  #selected = null;
  #hasScrolled = false;

  // `send` takes a list of gestures. Nothing is taken unless `isReady()`.
  constructor(frame, send, isReady) {
    Object.assign(this, { frame, send, isReady, overlay: new Overlay(frame), typing: byId("typing"), choosing: byId("choosing") });
    this.parts = partsOf(this.typing);
    const surface = this.overlay.element;
    const under = (event) => isReady() && this.#controlAt(this.overlay.pointOf(event));
    surface.onpointermove = (event) => this.#hover(under(event));
    surface.onpointerleave = () => this.#hover(null);
    surface.onclick = (event) => event.detail > 1 || this.#use(under(event));
    surface.onkeydown = (event) => this.#key(event);
    surface.addEventListener("wheel", (event) => event.deltaY > 0 && !event.ctrlKey && this.#scrollOn());
    this.typing.onsubmit = (event) => (event.preventDefault(), this.finish({ type: "Press", key: "Enter" }));
    this.typing.onkeydown = (event) => this.#keyInField(event);
    this.parts.done.onclick = () => this.finish();
    this.choosing.onclick = (event) => event.target.matches("option:enabled") && this.#choose();
    this.choosing.onkeydown = ({ key }) => (key === "Enter" ? this.#choose() : key === "Escape" && surface.focus());
    this.choosing.onblur = () => (this.choosing.hidden = true);
    frame.addEventListener("ready", () => this.#reset());
    frame.addEventListener("move", () => this.#field && this.#place(this.typing, this.#field));
  }

  get hasWaiting() {
    return this.#typed.size > 0 || Boolean(this.#field);
  }

  // Sends what was typed, and then the last gesture.
  finish(...last) {
    if (!this.isReady()) return;
    this.#leaveField({ always: last[0]?.type === "Press" });
    const all = [...this.#typed.values(), ...last];
    this.#typed.clear();
    this.overlay.element.focus();
    if (all.length) this.send(all);
  }

  #reset() {
    [this.#field, this.#selected, this.#hasScrolled, this.typing.hidden, this.parts.text.value] = [null, null, false, true, ""];
    this.#typed.clear();
    for (const layer of ["hover", "selected"]) this.overlay.show(layer, []);
  }

  #controlAt(point) {
    const element = this.frame.elementAt(point);
    const labelled = element?.closest("label")?.control;
    return element?.closest(CONTROLS) ?? (labelled?.matches(`${FIELDS}, select`) ? labelled : element?.matches("html, body") ? null : element);
  }

  #hover(element) {
    const isControl = element && (element.matches(`${CONTROLS}, label`) || getComputedStyle(element).cursor === "pointer");
    this.overlay.element.dataset.over = !isControl ? "" : element.matches(FIELDS) ? "type" : "click";
    this.overlay.show("hover", isControl ? [{ target: element, colour: "link", kind: "hover" }] : []);
  }

  #use(element) {
    if (!this.isReady()) return;
    if (element?.matches(FIELDS) && !element.readOnly) return this.#enterField(element);
    if (element?.matches("select")) return this.#offer(element);
    // To click beside a field is to leave it.
    if (!element || (this.#field && !this.overlay.element.dataset.over)) return this.finish();
    this.finish({ type: "Click", node: numberOf(element) });
  }

  #enterField(field) {
    this.#leaveField();
    const { text, secret } = this.parts;
    const isPassword = field.type === "password";
    const waiting = this.#typed.get(field);
    Object.assign(text, { type: isPassword ? "password" : "text", value: waiting?.text ?? field.value ?? "", placeholder: field.placeholder ?? "" });
    Object.assign(secret, { checked: isPassword || Boolean(waiting?.secret), disabled: isPassword });
    [this.#field, this.typing.hidden] = [field, false];
    this.#place(this.typing, field);
    text.focus();
    text.select();
  }

  // A key goes to the field that was typed in last, so with `always` it is typed in even if its text is as it was.
  #leaveField({ always = false } = {}) {
    const [field, { text, secret }] = [this.#field, this.parts];
    if (field && (always || text.value !== (field.value ?? "") || this.#typed.has(field))) {
      this.#typed.delete(field);
      this.#typed.set(field, { type: "Type", node: numberOf(field), text: text.value, secret: secret.checked });
      field.value = text.value;
    }
    [this.#field, this.typing.hidden, text.value] = [null, true, ""];
  }

  #keyInField(event) {
    if (!["Tab", "Escape"].includes(event.key)) return;
    event.preventDefault();
    const next = event.key === "Tab" && this.#neighbour(this.#field, event.shiftKey ? -1 : 1);
    if (event.key === "Escape") this.#field = null;
    if (next && next.matches(FIELDS)) return this.#enterField(next);
    this.#leaveField();
    this.#select(next);
    this.overlay.element.focus();
  }

  #offer(menu) {
    this.#leaveField();
    const options = [...menu.options].map((one) => make("option", { textContent: one.text, value: numberOf(one), selected: one.selected, disabled: one.disabled }));
    this.choosing.replaceChildren(...options);
    Object.assign(this.choosing, { size: Math.max(2, Math.min(options.length, ROWS)), hidden: false });
    this.#place(this.choosing, menu);
    this.choosing.focus();
  }

  #choose() {
    if (this.choosing.value) this.finish({ type: "Choose", node: Number(this.choosing.value) });
  }

  // Over the control, and above the field's own row, so that the next field stays in view.
  #place(box, control) {
    const { x = 0, y = 0, width = 0, height = 0 } = this.frame.rectangles(control)[0] ?? {};
    const { clientWidth, clientHeight } = this.frame.stage;
    box.style.width = `${Math.min(Math.max(width + 10, 230), clientWidth)}px`;
    const top = box === this.typing ? y + height + 5 - box.offsetHeight : y;
    box.style.left = `${Math.max(Math.min(x - 5, clientWidth - box.offsetWidth), 0)}px`;
    box.style.top = `${Math.max(Math.min(top, clientHeight - box.offsetHeight), 0)}px`;
  }

  #neighbour(control, by) {
    const all = [...this.frame.document.querySelectorAll(CONTROLS)].filter((one) => !one.disabled && one.checkVisibility());
    const next = all[all.indexOf(control) + by];
    this.frame.reveal(next);
    return next;
  }

  #select(control) {
    this.#selected = control || null;
    this.overlay.show("selected", control ? [{ target: control, kind: "selected" }] : []);
    if (control) byId("hint").textContent = control.labels?.[0]?.textContent || control.textContent.trim() || control.ariaLabel || control.value || control.localName;
  }

  #key(event) {
    const by = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    const screens = { PageDown: 0.9, PageUp: -0.9 }[event.key];
    if (!this.isReady() || !(by || screens || ["Enter", "Escape"].includes(event.key))) return;
    event.preventDefault();
    const { clientWidth, clientHeight } = this.frame.stage;
    if (by) this.#select(this.#neighbour(this.#selected, by) ?? this.#selected);
    else if (screens) this.frame.scroll({ x: clientWidth / 2, y: clientHeight / 2 }, 0, screens * clientHeight);
    else if (!this.#selected) this.finish({ type: "Press", key: event.key });
    else if (event.key === "Enter") this.#use(this.#selected);
    else this.#select(null);
  }

  // At the end of a long page, the live one is scrolled too, as it may load more.
  #scrollOn() {
    const { scrollTop = 0, clientHeight, scrollHeight } = this.frame.document.scrollingElement ?? {};
    if (this.#hasScrolled || this.hasWaiting || !scrollTop || scrollTop + clientHeight < scrollHeight - 2) return;
    this.#hasScrolled = true;
    this.finish({ type: "Scroll" });
  }
}
