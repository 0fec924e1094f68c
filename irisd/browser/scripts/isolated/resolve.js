// The one resolver: from a description of an element to the elements that fit it best.
//
// A query is `{name, kind, ordinal, colour, focused, scope, relation}`, where `scope` is a list of
// readings of the words after "in" or "next to". A match is `{element, score}`.
import { colourFit } from "./colours.js";
import { CONTAINERS, KINDS, PURPOSES, RECORD_KINDS, looksLikeRecord, opensList } from "./kinds.js";
import { contentText, labelOf } from "./names.js";
import { isRow, shapeOf, wordsIn } from "./records.js";
import { isFieldRole } from "./roles.js";
import { closest, contains, focusedElement, labelsOf, parentOf } from "./tree.js";
import { FIT, fit, phrase } from "./wording.js";

const HEADINGS = "h1, h2, h3, h4, h5, h6, legend, caption, dt, [role=heading]";
const CONTROL_BONUS = 20;
const QUALIFIED = 0.4; // such a reading yields to any name that fits as it stands
const FARTHEST_NEIGHBOUR = 300;

const rankOf = (heading) => Number(/^h(\d)$/.exec(heading.localName)?.[1] ?? 7);

function best(matches) {
  const top = matches.reduce((high, match) => Math.max(high, match.score), 0);
  const tied = [
    ...new Map(
      matches.filter((match) => match.score === top).map((match) => [match.element, match]),
    ).values(),
  ];
  if (tied.length > 200) return tied;
  // A wrapper and what it wraps are one thing, and the inner one is the more exact.
  return tied.filter(
    (outer) => !tied.some((inner) => inner !== outer && contains(outer.element, inner.element)),
  );
}

function nameFit(item, wanted, purpose) {
  let top = 0;
  for (const name of item.names) {
    let score = wanted.verbatim
      ? (wanted.folded === name.folded && name.ceiling > FIT.scattered) * FIT.exact
      : fit(wanted, name);
    if (name.ceiling <= FIT.scattered && score && !(name.from === "value" && purpose === "anchor"))
      score = score >= FIT.respelt ? name.ceiling : name.ceiling - 5;
    // "click Buy milk" means the words, not an unlabelled control beside them.
    const isGuess = name.from === "nearby" && /click|point|anchor/.test(purpose);
    const isValue = name.from === "value" && purpose === "anchor";
    const ceiling = isGuess ? FIT.partial + 10 : isValue ? FIT.secondary : name.ceiling;
    top = Math.max(top, Math.min(score, ceiling));
  }
  return top;
}

function scoreItem(item, query, wanted, purpose) {
  const { element, isControl, isClickable } = item;
  if (PURPOSES[purpose]?.(element) === false) return 0;
  const kind = KINDS[query.kind];
  let bonus = isControl || isClickable ? CONTROL_BONUS : 0;
  let isLastResort = false;
  if (kind && !kind.is(element)) {
    const passes = kind.passes?.(element) || (kind.orClickable && isClickable);
    isLastResort =
      !passes && kind.orClickable && !isControl && /click|point/.test(purpose) && Boolean(wanted);
    if (!passes && !isLastResort) return 0;
    bonus -= 8;
  }
  if (!wanted)
    return (kind || bonus) && query.kind !== "text"
      ? FIT.unnamed + bonus - (item.isFaded ? 3 : 0)
      : 0;

  const score = nameFit(item, wanted, query.kind ? "any" : purpose);
  if (!score) return 0;
  const isPlainText = !isControl && !isClickable && (!kind || isLastResort);
  if (purpose === "assert" && score < FIT.partial) return 0;
  if (["click", "point", "choose", "upload"].includes(purpose)) {
    // Prose that happens to hold the word is not what anyone means to click.
    if (isPlainText && score < FIT.secondary) return 0;
    if (isLastResort || (isPlainText && element.closest(HEADINGS) && purpose === "click"))
      return FIT.hinted;
    if (purpose === "click" && !kind && isFieldRole(item.role)) bonus -= 4;
    if (purpose === "choose" && opensList(element)) bonus += 60;
  }
  if (purpose === "upload" && item.role === "file") bonus += 10;
  if (purpose === "anchor") bonus = 0;
  if (query.kind === "text") bonus = isControl ? 0 : CONTROL_BONUS;
  return score + bonus - (item.isFaded ? 3 : 0);
}

function containerMatches(page, query, wanted, isAllowed) {
  const test = (element) =>
    CONTAINERS[query.kind](element) || (query.kind === "dialog" && element === page.modal);
  const mayImprovise = RECORD_KINDS.has(query.kind);
  let containers = page.shown.filter((element) => test(element) && isAllowed(element));
  if (!wanted) {
    if (!containers.length && query.kind === "row")
      containers = page.shown.filter((at) => isRow(at) && isAllowed(at));
    const outermost = containers.filter(
      (inner) =>
        mayImprovise || !containers.some((outer) => outer !== inner && contains(outer, inner)),
    );
    return outermost.map((element) => ({ element, score: FIT.unnamed + CONTROL_BONUS }));
  }
  const matches = containers.map((element) => {
    const heading = element.querySelector(HEADINGS);
    const titles = [labelOf(element), heading && !mayImprovise ? contentText(heading) : ""];
    const hints = [element.getAttribute("id"), element.getAttribute("name"), ...element.classList];
    const fits = (texts) =>
      Math.max(0, ...texts.filter(Boolean).map((text) => fit(wanted, phrase(text))));
    const score = fits(titles);
    return {
      element,
      score: score ? score + CONTROL_BONUS + 1 : Math.min(fits(hints), FIT.hinted),
    };
  });
  for (const item of page.items) {
    const score = isAllowed(item.element) && nameFit(item, wanted, "anchor");
    if (score <= FIT.hinted) continue;
    const container =
      closest(item.element, test) ?? (mayImprovise ? closest(item.element, looksLikeRecord) : null);
    const isOwnTitle = item.element.closest(HEADINGS) !== null;
    if (container && (mayImprovise || query.kind !== "section" || isOwnTitle)) {
      matches.push({
        element: container,
        score: score + CONTROL_BONUS - (mayImprovise || isOwnTitle ? 0 : 45),
      });
    } else if (mayImprovise || isOwnTitle || query.kind === "message") {
      matches.push({ element: item.element, score: score + CONTROL_BONUS - 2, isAnchor: true });
    }
  }
  return matches.filter((match) => match.score > 0);
}

function frameMatches(page, wanted) {
  if (page.frameName === null) return [];
  const score = wanted
    ? Math.max(...[page.frameName, document.title].map((text) => fit(wanted, phrase(text))))
    : FIT.unnamed;
  return score ? [{ element: document.documentElement, score: score + CONTROL_BONUS }] : [];
}

/** Every element that fits a query's own words, before its scope and ordinal are applied. */
function candidates(page, query, purpose, isAllowed) {
  const wanted = query.name ? { ...phrase(query.name), verbatim: query.verbatim } : null;
  let matches;
  if (query.css) {
    matches = page
      .select(query.css)
      .filter(isAllowed)
      .map((element) => ({ element, score: FIT.exact + CONTROL_BONUS }));
  } else if (query.kind === "frame") {
    matches = frameMatches(page, wanted);
  } else if (CONTAINERS[query.kind]) {
    matches = PURPOSES[purpose] ? [] : containerMatches(page, query, wanted, isAllowed);
  } else {
    const isAnchor = purpose === "anchor";
    const items = page.items.filter(
      (item) => isAllowed(item.element) && (!query.focused || item.element === focusedElement()),
    );
    matches = items.map((item) => ({
      element: item.element,
      score: scoreItem(item, query, wanted, purpose),
      isAnchor,
    }));
    // A group that bears the name, such as a fieldset or a labelled region.
    if (
      wanted &&
      !query.verbatim &&
      !query.kind &&
      (isAnchor || purpose === "choose" || purpose === "any")
    ) {
      const groups = page.shown.filter(
        (at) =>
          at.matches("fieldset, table, [aria-label], [aria-labelledby]") &&
          at.children.length > 1 &&
          isAllowed(at),
      );
      matches.push(
        ...groups.map((element) => ({
          element,
          score: fit(wanted, phrase(labelOf(element))) * 1.01,
        })),
      );
    }
    matches = matches.filter((match) => match.score > 0);
  }
  if (!query.colour) return matches;
  return matches.flatMap((match) => {
    const strength = colourFit(match.element, query.colour);
    return strength ? [{ ...match, score: match.score + strength - 2 }] : [];
  });
}

/** The matches that belong with some words: in their row, under their heading, or near them. */
function belongingTo(anchor, matches) {
  const heading = closest(anchor, (at) => at.matches(HEADINGS));
  const inside = (parts) =>
    matches.filter((match) => parts.some((part) => contains(part, match.element)));
  const outranks = (at) => at.matches(HEADINGS) && rankOf(at) <= rankOf(heading);
  for (let part = anchor, whole = parentOf(part); ; part = whole, whole = parentOf(part)) {
    const found = inside([part]);
    if (found.length || isRow(part) || !whole) return found;
    const siblings = [...part.parentNode.children];
    const startsSection = (at) =>
      at !== part && (outranks(at) || [...at.querySelectorAll(HEADINGS)].some(outranks));
    if (heading && siblings.some(startsSection)) {
      const following = siblings.slice(siblings.indexOf(part) + 1);
      const next = following.findIndex(startsSection);
      return inside(next < 0 ? following : following.slice(0, next));
    }
    // Going up would take in a neighbouring record, whose button is not this record's.
    const isOtherRecord = (at) =>
      at !== part &&
      shapeOf(at) === shapeOf(part) &&
      wordsIn(at).length > 0 &&
      inside([at]).some((match) => wordsIn(at, match.element).length > 0);
    if (siblings.length < 500 && siblings.some(isOtherRecord)) return [];
  }
}

function textBox(element) {
  const range = document.createRange();
  range.selectNodeContents(element);
  const box = range.getBoundingClientRect();
  return box.width ? box : element.getBoundingClientRect();
}

function nearest(anchor, matches, relation) {
  const from = textBox(anchor);
  const row = closest(anchor, isRow);
  const placed = matches.flatMap((match) => {
    const box = (
      match.element.checkVisibility() ? match.element : parentOf(match.element)
    ).getBoundingClientRect();
    const gaps = {
      right: box.left - from.right,
      left: from.left - box.right,
      below: box.top - from.bottom,
      above: from.top - box.bottom,
    };
    const [across, down] = [
      Math.max(0, gaps.left, gaps.right),
      Math.max(0, gaps.above, gaps.below),
    ];
    const isVertical = relation === "above" || relation === "below";
    const follows = Boolean(
      anchor.compareDocumentPosition(match.element) & Node.DOCUMENT_POSITION_FOLLOWING,
    );
    const isOnSide =
      { near: true, after: follows, before: !follows }[relation] ??
      (gaps[relation] > -4 && !(isVertical ? across : down));
    const isLevel = !down || (row && contains(row, match.element));
    const distance = isVertical ? down + across * 3 : across + down * 4 + (down ? 200 : 0);
    return isOnSide && (isLevel || Math.hypot(across, down) < FARTHEST_NEIGHBOUR)
      ? [{ ...match, distance }]
      : [];
  });
  const top = best(placed).sort((a, b) => a.distance - b.distance);
  // Two that are about as near are a tie.
  return top.filter((match) => match.distance <= top[0].distance * 1.3 + 4);
}

/** "The second card" counts the cards that are like one with a match, and not the page's menus. */
function likeTheHolders(matches, isAllowed) {
  const lineage = (at) =>
    [at, parentOf(at)].map((each) => each && shapeOf(each)).join("<") +
    (parentOf(at)?.getAttribute("id") ?? "");
  const lineages = new Set();
  for (const match of matches)
    for (let at = match.element; at; at = parentOf(at)) lineages.add(lineage(at));
  return (element) => isAllowed(element) && lineages.has(lineage(element));
}

// With no preposition, the other words must be the row's or the section's own.
function ownedBy(place, matches, purpose) {
  const row = closest(place, isRow);
  const isSection =
    purpose !== "click" &&
    (place.matches("fieldset") || place.closest(HEADINGS)) &&
    !place.closest("h1");
  const owned = isSection
    ? belongingTo(place, matches)
    : matches.filter((match) => row && contains(row, match.element));
  return purpose === "assert"
    ? []
    : owned.map((match) => ({ ...match, score: match.score * QUALIFIED }));
}

function inScope(page, query, matches, purpose, isAllowed) {
  const { relation, scope } = query;
  const isCounted = scope.some((each) => each.ordinal && RECORD_KINDS.has(each.kind));
  const places = resolveAny(
    page,
    scope,
    "anchor",
    isCounted ? likeTheHolders(matches, isAllowed) : isAllowed,
  );
  return places.flatMap(({ element: place, isAnchor }) => {
    const others = matches.filter((match) => match.element !== place);
    if (relation === "owned") return ownedBy(place, others, purpose);
    // "the checkbox next to Remember me": the words are that very checkbox's label.
    if (labelsOf(place).length && others.length < matches.length)
      return matches.filter((match) => match.element === place);
    if (relation === "in" && !isAnchor)
      return others.filter((match) => contains(place, match.element));
    // "under Billing" is a section when Billing is a heading, and a direction otherwise.
    if (relation === "in" || (relation === "below" && place.closest(HEADINGS)))
      return belongingTo(place, others);
    if (relation === "below" && !isAnchor && others.some((match) => contains(place, match.element)))
      return belongingTo(place, others);
    const staysInRecord = relation === "near" || (relation === "below" && !closest(place, isRow));
    return nearest(place, staysInRecord ? belongingTo(place, others) : others, relation);
  });
}

function resolveOne(page, query, purpose, isAllowed) {
  let matches = candidates(page, query, purpose, isAllowed);
  if (query.scope && matches.length) matches = inScope(page, query, matches, purpose, isAllowed);
  matches = best(matches);
  if (!query.ordinal) return matches;
  const chosen = matches.at(query.ordinal > 0 ? query.ordinal - 1 : query.ordinal);
  return chosen ? [chosen] : [];
}

/** The best matches of the reading that fits best. Of equals, the earlier is the more literal. */
export function resolveAny(page, queries, purpose, isAllowed) {
  let found = [];
  for (const query of queries) {
    if (query.relation === "owned" && found[0]?.score >= FIT.partial) break;
    const matches = resolveOne(page, query, purpose, isAllowed);
    if (matches.length && matches[0].score > (found[0]?.score ?? 0)) found = matches;
    if (found[0]?.score >= FIT.exact + CONTROL_BONUS && purpose !== "choose") break;
  }
  return found;
}
