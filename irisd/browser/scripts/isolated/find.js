// From a target, as the daemon parsed it, to elements.
import { whyHidden } from "./aim.js";
import { PURPOSES } from "./kinds.js";
import { describe, held, recall } from "./refs.js";
import { resolveAny } from "./resolve.js";
import { expectsMore } from "./settle.js";
import { isStyledInput, nativeOptions, survey, unseenItems } from "./survey.js";
import { allRoots, contains, shadowOf } from "./tree.js";
import { FIT, likeness, phrase } from "./wording.js";

const MOST_LISTED = 8;
const SELECTOR_SCORE = 1000;
const MODAL_BONUS = 200;
const SURE = FIT.secondary;

/** Selectors pierce shadow roots. Throws a SyntaxError for one that is not valid. */
function select(selector) {
  if (/^(xpath=|\(?\/\/)/.test(selector)) {
    const found = document.evaluate(
      selector.replace(/^xpath=/, ""),
      document,
      null,
      XPathResult.ORDERED_NODE_SNAPSHOT_TYPE,
    );
    return Array.from({ length: found.snapshotLength }, (_, at) => found.snapshotItem(at)).filter(
      (node) => node instanceof Element,
    );
  }
  const [first, ...deeper] = selector.replace(/^css=/, "").split(">>>");

  let found = allRoots().flatMap((root) => [...root.querySelectorAll(first)]);
  for (const part of deeper)
    found = found.flatMap((host) => [...(shadowOf(host)?.querySelectorAll(part) ?? [])]);
  return found;
}

function trySelect(selector) {
  try {
    return select(selector);
  } catch {
    return null;
  }
}

const isOnShow = (element) =>
  !whyHidden(element.closest("select") ?? element) || isStyledInput(element);

function answer(elements, score, extra) {
  return {
    score,
    count: elements.length,
    matches: elements.slice(0, MOST_LISTED).map(describe),
    ...extra,
  };
}

function bySelector(elements) {
  const visible = elements.filter(isOnShow);
  if (visible.length) return answer(visible, SELECTOR_SCORE, { isExact: true });
  return answer(elements, 1, { isExact: true, hidden: whyHidden(elements[0]) });
}

function byWords(page, { queries, purpose }, isAllowed) {
  const isInModal = (element) => isAllowed(element) && contains(page.modal, element);
  const inModal = page.modal ? resolveAny(page, queries, purpose, isInModal) : [];
  const anywhere =
    inModal[0]?.score >= SURE ? inModal : resolveAny(page, queries, purpose, isAllowed);
  // An exact name behind a dialog is still what was meant: better refused than a near miss pressed.
  const prefersModal = inModal.length && (inModal[0].score >= SURE || anywhere[0].score < SURE);
  const matches = prefersModal ? inModal : anywhere;
  const score = matches[0]?.score ?? 0;
  const elements = matches.map((match) => match.element);
  if (score < SURE) {
    const unseen = unseenItems(page);
    const hidden = resolveAny(
      { ...page, items: [...page.items, ...unseen] },
      queries,
      purpose,
      isAllowed,
    );
    const isControl = (element) =>
      unseen.some((item) => item.element === element && item.isControl);
    const isBetter =
      hidden[0]?.score >= SURE &&
      (!score || (isControl(hidden[0].element) && purpose !== "anchor"));
    const why = isBetter && (whyHidden(hidden[0].element) ?? "it is inert");
    if (why)
      return answer(
        hidden.map((match) => match.element),
        score + 0.5,
        { isExact: true, hidden: why },
      );
  }
  const faded = elements.length && !elements.some(isOnShow) ? whyHidden(elements[0]) : undefined;
  return answer(elements, score + (prefersModal ? MODAL_BONUS : 0), {
    isExact: score >= SURE,
    hidden: faded,
  });
}

function nearestNames(page, { queries, purpose }) {
  const wanted = queries
    .filter((query) => query.name && query.relation !== "owned")
    .map((query) => phrase(query.name));
  const usable = page.items.filter(
    (item) => (item.isControl || item.isClickable) && PURPOSES[purpose]?.(item.element) !== false,
  );
  const rated = usable.slice(0, 3000).map((item) => {
    const names = item.names.filter(
      (name) => name.ceiling > FIT.scattered && name.joined.length < 80,
    );
    return {
      item,
      rating: Math.max(0, ...names.flatMap((name) => wanted.map((words) => likeness(words, name)))),
    };
  });
  rated.sort((a, b) => b.rating - a.rating);
  return rated.slice(0, 5).map(({ item, rating }) => ({ ...describe(item.element), rating }));
}

/**
 * `{score, count, matches, isExact, hidden}`, and on a miss `nearest` and `expectsMore`.
 * `hidden` says why the best matches cannot be seen.
 */
export function find(request) {
  const { number, css, isPlainlyCss, within, frameName = null } = request;
  if (number) {
    const { element, stale } = recall(number);
    return element ? bySelector([element]) : answer([], 0, { stale });
  }
  const outer = within ? held(within) : null;
  const isAllowed = (element) => !outer || contains(outer, element);
  const selected = css ? trySelect(css)?.filter(isAllowed) : [];
  const waitable = () => ({ expectsMore: expectsMore(request.horizonMs ?? 0) });
  if (isPlainlyCss && selected?.length) return { ...bySelector(selected), ...waitable() };

  const page = { ...survey(), frameName, select: (selector) => trySelect(selector) ?? [] };
  if (request.purpose === "option") page.items.push(...nativeOptions(page));
  const found = byWords(page, request, isAllowed);
  // A bare word such as "button" or "summary" is a name before it is a tag.
  if (!(found.isExact && !found.hidden) && selected?.some(isOnShow)) return bySelector(selected);
  if (found.count && found.isExact && !found.hidden) return found;
  const nearest = found.count ? [] : nearestNames(page, request);
  return { ...found, ...waitable(), nearest, isInvalidCss: isPlainlyCss && !selected };
}
