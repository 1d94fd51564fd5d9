// Writes the page as it is on screen as one HTML document. Each element carries `mark`, the place of its row.
//
// Shadow trees and same-origin frames are written in place, so that they can be labelled like the rest. Their style
// sheets would then reach the whole page, and the page's would reach them, so their computed styles are written instead.

const words = (text) => text.trim().split(/\s+/);
const sides = (pattern) => words("top right bottom left").map((side) => pattern.replace("*", side));
const VOID = new Set(words("area base basefont bgsound br col embed frame hr img input link meta param source track wbr"));
const RAW_TEXT = new Set(words("script style xmp noembed noframes"));
const LINKS = new Set(words("href src poster action background"));
const INHERITED = words(`color font-family font-size font-style font-weight font-variant line-height letter-spacing
  word-spacing text-align text-indent text-transform text-shadow white-space word-break overflow-wrap visibility
  direction writing-mode list-style-type list-style-position list-style-image border-collapse border-spacing
  fill stroke stroke-width`);
const NOT_INHERITED = words(`display position top right bottom left z-index float clear box-sizing width height
  min-width min-height max-width max-height aspect-ratio overflow-x overflow-y vertical-align opacity transform
  clip clip-path filter box-shadow border-radius background-color background-image background-position background-size
  background-repeat background-clip mask-image mask-size text-decoration-line text-overflow object-fit appearance
  table-layout flex-direction flex-wrap flex-grow flex-shrink flex-basis order justify-content justify-items
  justify-self align-content align-items align-self row-gap column-gap column-count grid-template-columns
  grid-template-rows grid-template-areas grid-auto-flow grid-auto-columns grid-auto-rows grid-row grid-column
  content`).concat(["margin-*", "padding-*", "border-*-width", "border-*-style", "border-*-color"].flatMap(sides));

// A form's fields hide its properties of the same name: <input name="attributes">.
const own = (type, name) => Function.prototype.call.bind(Object.getOwnPropertyDescriptor(type.prototype, name).get);
const attributesOf = own(Element, "attributes");
const nameOf = own(Element, "localName");
const shadowOf = own(Element, "shadowRoot");
const childrenOf = own(Node, "childNodes");

const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;" };
const escapeText = (text) => text.replace(/[&<>\r]/g, (character) => ESCAPES[character]);
const escapeValue = (text) => text.replace(/[&<>"\r]/g, (character) => ESCAPES[character]);
const rawText = (text, tag) => text.replace(new RegExp(`</(?=${tag})`, "gi"), "<\\/");

function rulesOf(sheet) {
  try {
    return [...sheet.cssRules];
  } catch {
    return []; // another origin's sheet, which is stored as it was received
  }
}

const cssOf = (rules) => rules.map((rule) => rule.cssText).join("\n");

/** The text as written, unless scripts have added or removed rules: writing rules out loses some shorthands. */
function sheetText(element) {
  if (!element.sheet) return element.textContent;
  const written = new CSSStyleSheet();
  written.replaceSync(element.textContent);
  const rules = rulesOf(element.sheet);
  const same = rules.filter((rule) => rule.type !== CSSRule.IMPORT_RULE).length === written.cssRules.length;
  return same ? element.textContent : cssOf(rules);
}

function computed(element, pseudo) {
  // The typed map keeps "auto" and percentages, where getComputedStyle gives the pixels that they came to.
  const style = pseudo ? getComputedStyle(element, pseudo) : Element.prototype.computedStyleMap.call(element);
  const value = (name) => (pseudo ? style.getPropertyValue(name) : String(style.get(name) ?? ""));
  return new Map([...INHERITED, ...NOT_INHERITED].map((name) => [name, value(name)]));
}

function initialStyle() {
  const probe = document.createElement("span");
  probe.style.setProperty("all", "initial", "important");
  document.documentElement.append(probe);
  const style = computed(probe);
  probe.remove();
  return style;
}

function declarations(style, inherited, initial) {
  const needed = ([name, value]) => {
    const border = name.match(/^(border-\w+)-(width|color)$/);
    if (border) return style.get(`${border[1]}-style`) !== "none";
    return value && value !== (INHERITED.includes(name) ? inherited : initial)?.get(name);
  };
  return [...style].filter(needed).map(([name, value]) => `${name}:${value}`).join(";");
}

function stateOf(element, tag, attributes) {
  const flag = (name, on) => (on ? attributes.set(name, attributes.get(name) ?? "") : attributes.delete(name));
  if (tag === "option") {
    // The first option is shown anyway, and a rule should see the same markup with and without a browser.
    if (element.index > 0 || !element.selected || element.closest("select")?.multiple) flag("selected", element.selected);
  } else if (tag === "input" && ["checkbox", "radio"].includes(element.type)) {
    flag("checked", element.checked);
  } else if (tag === "input" && !["password", "file"].includes(element.type)) {
    if (element.value !== element.defaultValue) attributes.set("value", element.value);
  } else if ((tag === "style" || tag === "link") && element.sheet?.disabled) {
    attributes.set("media", "not all");
  }
}

function doctype() {
  if (document.compatMode === "BackCompat" || !document.doctype) return "";
  return new XMLSerializer().serializeToString(document.doctype);
}

/** Without `layout`, no boxes or styles are recorded. */
function freeze(mark, layout) {
  const out = [doctype()];
  const rows = [];
  const written = (globalThis.rollerElements = []); // for `elements.js`
  const addedCss = document.adoptedStyleSheets.filter((sheet) => !sheet.disabled).map((sheet) => cssOf(rulesOf(sheet)));
  let initial;
  let endOfHead = null;

  /** Puts the element's computed style into its attributes, and returns it for its children to compare with. */
  function inlineStyle(element, attributes, context, frame) {
    initial ??= initialStyle();
    const style = computed(element);
    if (frame) {
      const box = element.getBoundingClientRect();
      if (style.get("display") === "inline") style.set("display", "inline-block");
      style.set("width", `${box.width}px`).set("height", `${box.height}px`).set("box-sizing", "border-box");
      style.set("overflow-x", "auto").set("overflow-y", "auto").set("contain", "paint");
      // A document's background fills its whole frame.
      const colours = [frame.documentElement, frame.body, element].map((part) => getComputedStyle(part).backgroundColor);
      style.set("background-color", colours.find((colour) => colour !== "rgba(0, 0, 0, 0)") ?? "");
    }
    if (element === element.ownerDocument.documentElement && style.get("display") === "block") {
      style.set("display", "flow-root"); // margins do not collapse through a document's root
    }
    // An SVG shape's geometry is style too, and must not be reset.
    let text = (element.ownerSVGElement ? "" : "all:unset;") + declarations(style, context.style, initial);
    const name = `--part:${rows.length};`;
    for (const pseudo of ["::before", "::after"]) {
      if (["none", "normal", ""].includes(getComputedStyle(element, pseudo).content)) continue;
      addedCss.push(`[style^="${name}"]${pseudo}{all:unset;${declarations(computed(element, pseudo), style, initial)}}`);
      if (!text.startsWith(name)) text = name + text;
    }
    attributes.set("style", text);
    return style;
  }

  function enterFrame(element, frame, context) {
    for (const sheet of frame.styleSheets) {
      addedCss.push(cssOf(rulesOf(sheet).filter((rule) => rule.type === CSSRule.FONT_FACE_RULE)));
    }
    const box = element.getBoundingClientRect();
    const [left, top] = [context.left + box.left + element.clientLeft, context.top + box.top + element.clientTop];
    return { ...context, left, top, base: frame.baseURI === document.baseURI ? null : frame.baseURI, framed: true };
  }

  /** Writes the start tag, and returns what is left to write: nodes with their context, and text. */
  function open(element, context) {
    let tag = nameOf(element);
    if (context.style && ["style", "link", "head", "base"].includes(tag)) return [];
    const attributes = new Map([...attributesOf(element)].map(({ name, value }) => [name, value]));
    const isFrame = (tag === "iframe" || tag === "frame") && element.contentDocument?.body?.hasChildNodes();
    const frame = isFrame ? element.contentDocument : null;
    const shadow = shadowOf(element);
    stateOf(element, tag, attributes);
    for (const [name, value] of context.base ? attributes : []) {
      if (LINKS.has(name) && !value.startsWith("#")) attributes.set(name, URL.parse(value, context.base)?.href ?? value);
      if (name === "srcset" && element.currentSrc) attributes.set(name, element.currentSrc);
    }

    let inner = context;
    if (context.style || shadow || frame) inner = { ...context, style: inlineStyle(element, attributes, context, frame) };
    let children = [...childrenOf(shadow ?? (tag === "template" && element.content ? element.content : element))];
    if (frame) {
      inner = enterFrame(element, frame, inner);
      children = [frame.documentElement];
      attributes.delete("srcdoc");
    } else if (tag === "slot" && element.assignedNodes?.().length) {
      children = element.assignedNodes();
    } else if (tag === "noscript" || tag === "iframe") {
      children = []; // markup kept as text, which a parser without scripts would bring to life
    }
    if (frame || (context.framed && ["html", "body", "frameset"].includes(tag))) tag = "div";
    if (tag === "frameset" && element.querySelector("frame")?.contentDocument) tag = "div";

    let raw = null;
    if (tag === "link" && element.sheet && element.href.startsWith("blob:")) [tag, raw] = ["style", cssOf(rulesOf(element.sheet))];
    else if (tag === "style") raw = sheetText(element);
    else if (RAW_TEXT.has(tag)) raw = element.textContent;

    const named = [...attributes].filter(([name]) => /^[^\s"'<>/=]+$/.test(name));
    out.push(`<${tag} ${mark}="${rows.length}"`, ...named.map(([name, value]) => ` ${name}="${escapeValue(value)}"`), ">");
    written.push(element);
    rows.push(layout ? rowOf(element, context.left, context.top) : null);
    const isHtml = element.namespaceURI !== "http://www.w3.org/2000/svg";
    if (VOID.has(tag) && isHtml) return [];
    if (raw !== null) return [isHtml ? rawText(raw, tag) : escapeText(raw), `</${tag}>`];
    // The parser drops one line break at the start of these.
    if (tag === "textarea") return [`\n${escapeText(element.value)}</textarea>`];
    if (tag === "pre" && element.firstChild?.data?.startsWith("\n")) out.push("\n");
    return [...children.map((child) => [child, inner]), `</${tag}>`];
  }

  const waiting = [[document.documentElement, { left: scrollX, top: scrollY, style: null, base: null, framed: false }]];
  while (waiting.length) {
    const next = waiting.pop();
    if (typeof next === "string") {
      if (next === "</head>") endOfHead ??= out.push("") - 1;
      out.push(next);
      continue;
    }
    const [node, context] = next;
    if (node.nodeType === Node.TEXT_NODE || node.nodeType === Node.CDATA_SECTION_NODE) out.push(escapeText(node.data));
    else if (node.nodeType === Node.COMMENT_NODE) out.push(`<!--${node.data.replace(/(^-?|--!?)>/g, "$1 >")}-->`);
    else if (node.nodeType !== Node.PROCESSING_INSTRUCTION_NODE) {
      for (const item of open(node, context).reverse()) waiting.push(item);
    }
  }
  const css = addedCss.join("\n").trim();
  if (css) out[endOfHead ?? out.length] = `<style>${rawText(css, "style")}</style>`;
  const empty = rows.length <= 3 && !document.documentElement.textContent.trim();
  return JSON.stringify({ html: out.join(""), rows, url: location.href, empty });
}
