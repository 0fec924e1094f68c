// What may still tell an element from the others after the page is built again.
import { contentText, labelOf, nameOf } from "./names.js";
import { identityOf, isRow } from "./records.js";
import { held } from "./refs.js";
import { roleOf } from "./roles.js";
import { closest, parentOf } from "./tree.js";

const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];
const PLACES =
  "dialog, form, nav, aside, header, footer, main, section, fieldset, table, [role=dialog], " +
  "[role=alertdialog], [role=region], [role=group], [role=navigation], [role=tabpanel]";
const MOST_PLACES = 3;

function marksOf(element) {
  const key = TEST_IDS.find((each) => element.getAttribute(each));
  return {
    id: element.getAttribute("id"),
    testId: key && `[${key}=${JSON.stringify(element.getAttribute(key))}]`,
  };
}

function ancestors(element, test) {
  const found = [];
  for (let at = element; found.length < MOST_PLACES && (at = closest(parentOf(at), test));)
    found.push(at);
  return found;
}

function placeOf(place) {
  const heading = place.querySelector("h1, h2, h3, h4, h5, h6");
  return { role: roleOf(place), name: labelOf(place) || (heading ? contentText(heading) : "") };
}

/** Null if the element has left the page. */
export function portray({ number }) {
  const element = held(number);
  if (!element) return null;
  const { key, repeats } = identityOf(element);
  const field = element.matches("input, select, textarea, button") && element.getAttribute("name");
  const isMarked = (at) => Object.values(marksOf(at)).some(Boolean);
  return {
    ...marksOf(element),
    tag: element.localName,
    role: roleOf(element),
    name: nameOf(element),
    fieldSelector: field && `${element.localName}[name=${JSON.stringify(field)}]`,
    recordWords: key,
    repeats,
    isInRow: closest(element, isRow) !== null,
    places: ancestors(element, (at) => at.matches(PLACES)).map(placeOf),
    markedAncestors: ancestors(element, isMarked).map(marksOf),
  };
}
