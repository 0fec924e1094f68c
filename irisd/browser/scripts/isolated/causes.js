// Watches the DOM and notes, for each node that changes, which action changed it.
import { ask } from "./bridge.js";
import { messageBoxOf, readLines } from "./lines.js";
import { noteTick } from "./ticking.js";
import { parentOf, shorten } from "./tree.js";

export const BACKGROUND = 0;
const RESTLESS_MS = 5000;
const MOST_KEPT = 200;
const SAMPLED_ELEMENTS = 300;
const FADE_IN_MS = 120;
const INLINE = "a, b, i, em, strong, span, small, code, mark, time, output, label, sub, sup, br";
const WATCHED = {
  subtree: true,
  childList: true,
  characterData: true,
  attributes: true,
  attributeOldValue: true,
};

export const timeline = {
  open: BACKGROUND,
  latest: BACKGROUND,
  closedAt: -Infinity,
  isDirty: true,
};
const observer = new MutationObserver(noteMutations);
const observed = new WeakSet();
const restlessNodes = new WeakMap();
const restlessLoops = new Map();
let textMarks = new WeakMap(); // an element's own text changed
let treeMarks = new WeakMap(); // anything under it may have
let traces = new Map();
let unsampled = new Map();

export function observe(root) {
  if (!observed.has(root)) observer.observe(root, WATCHED);
  observed.add(root);
}

/** What an action left behind that comparing two states of the page would not show. */
export function traceOf(action) {
  if (!traces.has(action)) {
    traces.set(action, {
      seen: new Map(),
      attributes: new Map(),
      added: new Set(),
      removed: new Set(),
      facts: [],
    });
  }
  return traces.get(action);
}

/** Hand over the traces and the marks, and start afresh. */
export function takeTraces() {
  noteMutations(observer.takeRecords());
  const [taken, text, tree] = [traces, textMarks, treeMarks];
  traces = new Map();
  textMarks = new WeakMap();
  treeMarks = new WeakMap();
  timeline.isDirty = false;
  return { traces: taken, authorOf: (hosts) => authorOf(hosts, text, tree) };
}

// The nearest evidence wins, and at the same distance an action beats the background.
function authorOf(hosts, text, tree) {
  const around = [...hosts];
  for (let at = parentOf(hosts[0]); at; at = parentOf(at)) around.push(at);
  for (const marks of [hosts.map((host) => text.get(host)), around.map((at) => tree.get(at))]) {
    const found = marks.filter((action) => action !== undefined);
    if (found.length) return Math.max(...found);
  }
  return timeline.open; // style alone did it, as :hover or :checked can
}

function authorOfChange(cause, node, time) {
  const restless = restlessNodes.get(node);
  const hits = restless && time - restless.at < RESTLESS_MS ? restless.hits : 0;
  let action;
  if (!cause) {
    const isAftermath = time - timeline.closedAt < RESTLESS_MS && !hits;
    action = timeline.open || (isAftermath ? timeline.latest : BACKGROUND);
  } else if (!cause.loose) {
    action = Math.max(cause.action, BACKGROUND);
  } else if (cause.action > 0) {
    action = hits && !restless.once ? BACKGROUND : cause.action;
  } else {
    const isBusyLoop = time - (restlessLoops.get(cause.source) ?? -Infinity) < RESTLESS_MS;
    action = isBusyLoop || hits ? BACKGROUND : timeline.open;
  }
  if (action === BACKGROUND) {
    if (restless?.at !== time) restlessNodes.set(node, { at: time, hits: hits + 1, once: !hits });
    if (restlessLoops.size > MOST_KEPT) restlessLoops.clear();
    if (cause?.source) restlessLoops.set(cause.source, time);
  }
  return action;
}

function mark(marks, node, action) {
  if (action !== BACKGROUND || !marks.has(node)) marks.set(node, action);
}

function noteMutations(mutations) {
  if (!mutations.length) return;
  timeline.isDirty = true;
  const cause = ask("cause");
  const time = performance.now();
  for (const mutation of mutations) {
    const { type, addedNodes, removedNodes } = mutation;
    const target =
      type === "characterData"
        ? parentOf(mutation.target)
        : (mutation.target.host ?? mutation.target);
    if (!(target instanceof Element)) continue;
    if (cause?.repeats > 1 || cause?.isInterval) noteTick(target, mutation);
    const action = authorOfChange(cause, target, time);
    const trace = action === BACKGROUND ? null : traceOf(action);
    if (type === "attributes") {
      mark(treeMarks, target, action);
      if (trace) noteAttribute(trace, mutation);
    }
    let textChanged = type === "characterData";
    for (const node of [...removedNodes, ...addedNodes]) {
      const isElement = node instanceof Element;
      textChanged ||= !isElement || node.matches(INLINE);
      if (!isElement) continue;
      mark(treeMarks, node, action);
      if (trace) noteElement(trace, node, action);
    }
    if (textChanged) mark(textMarks, target, action);
    if (trace && (textChanged || type === "attributes")) sampleSoon(target, action, textChanged);
  }
}

function noteAttribute({ attributes }, { target, attributeName, oldValue }) {
  if (!attributes.has(target) && attributes.size < MOST_KEPT) attributes.set(target, new Map());
  const before = attributes.get(target);
  if (before && !before.has(attributeName)) before.set(attributeName, oldValue);
}

function noteElement({ added, removed }, element, action) {
  const [joined, left] = element.isConnected ? [added, removed] : [removed, added];
  if (!left.delete(element) && joined.size < MOST_KEPT) joined.add(element);
  if (element.isConnected) sampleSoon(element, action, true);
}

// Text is read a frame after it changes, and again once it has had time to fade in, so that a
// toast is caught however soon it goes. An alert is read at once.
function sampleSoon(element, action, isWritten) {
  if (unsampled.size >= 30 || unsampled.has(element)) return;
  const isAlert = messageBoxOf(element) || element.querySelector("[role=alert]");
  if (isAlert) sample(element, action, isWritten);
  if (!unsampled.size) {
    requestAnimationFrame(() => {
      const due = unsampled;
      unsampled = new Map();
      const sampleAll = () => due.forEach((author, at) => sample(at, author, false));
      sampleAll();
      setTimeout(sampleAll, FADE_IN_MS);
    });
  }
  unsampled.set(element, action);
}

function sample(element, action, isWritten) {
  if (!element.isConnected) return;
  let block = element;
  while (parentOf(block) && getComputedStyle(block).display === "inline") block = parentOf(block);
  let budget = SAMPLED_ELEMENTS;
  const withFaded = isWritten && messageBoxOf(element) !== null;
  const { seen } = traceOf(action);
  for (const { text, hosts } of readLines(block, { onElement: () => budget-- > 0, withFaded })) {
    if (seen.size >= MOST_KEPT || budget < 0 || authorOf(hosts, textMarks, treeMarks) !== action)
      continue;
    const isMessage = hosts.some(messageBoxOf);
    const isRepeat = isMessage && (isWritten || seen.get(text)?.isRepeat === true);
    seen.set(text, { text: shorten(text, 300), isMessage, isRepeat, block: hosts[0] });
  }
}
