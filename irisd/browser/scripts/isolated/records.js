// Rows, cards and other repeated records, and the words that tell one from its neighbours.
import { isPassword } from "./roles.js";
import { closest, parentOf, shorten, squeeze } from "./tree.js";

const ROWS = "tr, li, article, [role=row], [role=listitem], [role=article]";
const WORDLESS = "button, input, select, textarea, [role=button], script, style";
const MOST_WORDS = 12;

export const isRow = (element) => element.matches(ROWS);

export const shapeOf = (element) => `${element.localName}.${element.classList[0] ?? ""}`;

export function twinsOf(element) {
  const shape = shapeOf(element);
  return [...(element.parentNode?.children ?? [])].filter(
    (at) => at !== element && shapeOf(at) === shape,
  );
}

/** The pieces of text in an element that are neither `except`'s nor any button's caption. */
export function wordsIn(element, except) {
  const words = [];
  (function collect(parent) {
    for (let node = parent.firstChild; node && words.length < MOST_WORDS; node = node.nextSibling) {
      if (node.nodeType === Node.TEXT_NODE) {
        if (/[\p{L}\p{N}]/u.test(node.data)) words.push(shorten(squeeze(node.data), 200));
      } else if (node instanceof Element && node !== except && !node.matches(WORDLESS)) {
        const label = node.matches("a[href]")
          ? null
          : (node.getAttribute("alt") ?? node.getAttribute("aria-label"));
        if (label) words.push(shorten(label, 200));
        collect(node);
      }
    }
  })(element);
  if (words.length) return words;
  // In an editable row, the fields' values are all that there is to go by.
  const fields = [...element.querySelectorAll("input[type=text], input:not([type])")];
  return fields.filter((at) => at !== except && at.value && !isPassword(at)).map((at) => at.value);
}

/** The record that an element belongs to: its row, else the nearest ancestor with words. */
function recordOf(element) {
  const row = closest(parentOf(element), isRow);
  const hasWords = (at) => at === row || wordsIn(at, element).length > 0;
  const nearest = closest(parentOf(element), hasWords);
  if (!nearest) return { record: element, repeats: false };
  if (row && (row.matches("tr, [role=row]") || row.textContent.length < 500))
    return { record: row, repeats: true };
  const holdsSameControl = (twin) => twin.getElementsByTagName(element.localName).length > 0;
  for (let at = nearest, level = 0; at && level < 4; at = parentOf(at), level++) {
    const isRepeated = firstTwins(at).some(
      (twin) => holdsSameControl(twin) && sameOutline(twin, at),
    );
    if (isRepeated) return { record: at, repeats: true };
  }
  return { record: nearest, repeats: false };
}

const firstTwins = (element) =>
  [element.previousElementSibling, element.nextElementSibling].filter(
    (at) => at && shapeOf(at) === shapeOf(element),
  );

const sameOutline = (a, b) => a.firstElementChild?.localName === b.firstElementChild?.localName;

/**
 * `{key, repeats}`: the words that only this element's record has among its neighbours. Numbers
 * come last, as a row's number or quantity changes while the row stays the same.
 */
export function identityOf(element, wordCounts = new Map()) {
  const { record, repeats } = recordOf(element);
  let words = record === element ? [] : wordsIn(record, element);
  if (repeats) {
    const list = record.parentNode;
    if (!wordCounts.has(list)) {
      const counts = new Map();
      for (const sibling of list.children) {
        for (const word of new Set(wordsIn(sibling))) counts.set(word, (counts.get(word) ?? 0) + 1);
      }
      wordCounts.set(list, counts);
    }
    const own = words.filter((word) => (wordCounts.get(list).get(word) ?? 0) <= 1);
    words = own.length ? own : words;
  }
  const lettered = words.filter((word) => /\p{L}/u.test(word));
  const title = repeats
    ? undefined
    : record.querySelector("h1, h2, h3, h4")?.textContent.replace(/\d+/g, "");
  return { key: (lettered.length ? lettered : words).slice(0, 4), repeats, title };
}

export function hasIdentity(element, { key }) {
  if (!key.length) return true;
  const words = wordsIn(recordOf(element).record, element);
  const kept = key.filter((word) => words.includes(word));
  return kept[0] === key[0] && kept.length * 2 >= key.length;
}
