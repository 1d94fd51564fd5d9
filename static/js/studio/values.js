// Labels, suggestions and rejections are all values: {slot, place}, with `id` on a label and `found` on a suggestion.

import { numberOf } from "./frame.js";
import { covers, isPart, targetOf } from "./selection.js";
import { squeezed } from "./text.js";

export const isSuggestion = (value) => value.found !== undefined;

// Whether it belongs to all the page's records.
export const isShared = (value) => value.records[0] === 0;

// The place's JSON Pointer, if it is in a script's data.
export const pointerOf = ({ attribute }) => (attribute?.startsWith("/") ? attribute : "");

const KEY_ORDER = new Intl.Collator("en", { numeric: true });

export const inPageOrder = (one, other) =>
  one.place.node - other.place.node || KEY_ORDER.compare(pointerOf(one.place), pointerOf(other.place)) || (one.place.before ?? -1) - (other.place.before ?? -1);

// Those of the values that a pick is on or in.
export function valuesUnder(frame, values, pick) {
  const element = frame.element(pick.place.node);
  const isUnder = ({ place }) => {
    if (pointerOf(place) || pointerOf(pick.place)) return place.node === pick.place.node && place.attribute === pick.place.attribute;
    const holder = frame.element(place.node);
    if (!holder?.contains(element)) return element.contains(holder) && hasSameText(place, pick);
    if (!isPart(place) || place.attribute) return true;
    return pick.point ? covers(frame, targetOf(frame, place), pick.point) : hasSameText(place, pick) && (pick.place.before ?? place.before) === place.before;
  };
  return values.filter(isUnder).sort((one, other) => other.place.node - one.place.node);
}

// The slot's value that a click on the pick is about. A pick that is more or less than a value corrects it instead.
export function valueMeant(frame, values, pick, slot) {
  const isMeant = ({ place }) => {
    if ((place.attribute ?? null) !== (pick.place.attribute ?? null)) return false;
    if (place.attribute) return place.node === pick.place.node;
    return hasSameText(place, pick) || Boolean(isPart(place) && place.node === pick.place.node && pick.point && !pick.whole);
  };
  return valuesUnder(frame, values.filter((value) => value.slot === slot?.id), pick).find(isMeant);
}

// A pick may be the whole page, and is compared with every value in it.
let compared = { text: "", bare: "" };

function hasSameText(place, { text }) {
  if (text !== compared.text) compared = { text, bare: squeezed(text) };
  else compared.text = text; // equal strings compare quickly only if they are the very same one
  return !place.attribute && squeezed(place.quote) === compared.bare;
}

// A slot of addresses takes the link. One whose newest value is an attribute takes that attribute again.
export function asTheSlotIsRead(frame, pick, slot, { labels, suggestions }) {
  if (!pick || !slot || pick.place.attribute && pick.place.quote) return pick;
  const own = (value) => value.slot === slot.id;
  const model = labels.filter(own).sort((one, other) => other.id - one.id)[0] ?? suggestions.find(own);
  const attribute = model ? model.place.attribute : slot.datatype === "url" && !pick.place.attribute && "href";
  if (!attribute || pointerOf({ attribute }) || attribute === pick.place.attribute || pick.whole) return pick;
  const element = frame.element(pick.place.node);
  // The displayed copy keeps no addresses, so a link is known by its tag.
  const holder = attribute === "href" ? element.closest("a") : element.hasAttribute(attribute) && element;
  if (!holder) return pick;
  const text = attribute === "href" ? "the link’s address" : holder.getAttribute(attribute);
  return { ...pick, place: { node: numberOf(holder), attribute }, target: holder, text };
}
