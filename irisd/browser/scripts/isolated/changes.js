// What changed on the page since it was last read, sorted by the action that changed it.
import { BACKGROUND, observe, takeTraces, timeline, traceOf } from "./causes.js";
import { messageBoxOf, readLines } from "./lines.js";
import { mention, tagLabel } from "./names.js";
import { checkedState, isNativeField, shownValue, valueOf } from "./roles.js";
import { isDialog, takesRoom } from "./sight.js";
import { closest, shadowOf, shorten } from "./tree.js";

const MOST_LINES = 400;
const MOST_FACTS = 20;
const COSTLY_READ_MS = 8;
const onOff = (on, off) => (value) => (value === null || value === "false" ? off : on);
const STATE_WORDS = {
  "aria-expanded": onOff("expanded", "collapsed"),
  "aria-checked": onOff("checked", "unchecked"),
  "aria-pressed": onOff("pressed", "not pressed"),
  "aria-selected": onOff("selected", "not selected"),
  "aria-invalid": onOff("invalid", "valid"),
  "aria-disabled": onOff("disabled", "enabled"),
  "aria-valuenow": (value) => `at ${value}`,
  disabled: onOff("disabled", "enabled"),
};
const UNSEEN = "script, link, meta, template, head, head *";

let baseline = null;
const keys = new WeakMap();
let lastKey = 0;
let ownField = null;

/** The field that an action fills, whose value the daemon reports by itself. */
export function leaveOutField(field) {
  ownField = field;
}

export function keyOf(element) {
  if (!keys.has(element)) keys.set(element, ++lastKey);
  return keys.get(element);
}

function readPage() {
  const started = performance.now();
  const page = { fields: new Map(), dialogs: new Set(), title: document.title, hasCanvas: false };
  observe(document);
  page.lines = readLines(document.documentElement, {
    onElement(element, sight) {
      const shadow = shadowOf(element);
      if (shadow) observe(shadow);
      if (isNativeField(element))
        page.fields.set(element, String(checkedState(element) ?? valueOf(element)));
      else if (element.localName === "canvas") page.hasCanvas ||= sight.shown;
      else if (sight.shown && !sight.isInline && isDialog(element) && takesRoom(element))
        page.dialogs.add(element);
    },
  });
  page.cost = performance.now() - started;
  return page;
}

const asSent = ({ text, hosts }) => [shorten(text, 300), hosts.some(messageBoxOf)];

/** The page's first lines as `[text, isMessage, isHeading]`, to compare across a navigation. */
export function firstLines({ fresh }) {
  if (fresh) {
    takeTraces();
    baseline = readPage();
  }
  return (baseline?.lines ?? [])
    .slice(0, MOST_LINES)
    .map((line) => [...asSent(line), line.hosts[0].matches("h1, h2, h3")]);
}

export const hasCanvas = () => baseline?.hasCanvas ?? false;

/** The lines that only one side has. Lines that stayed in their place cancel out first. */
function unmatched(lines, others) {
  const spare = Map.groupBy(others, (line) => line.text);
  const moved = lines.filter((line) => {
    const twins = spare.get(line.text) ?? [];
    const index =
      twins.length > 50 ? 0 : twins.findIndex((twin) => twin.hosts[0] === line.hosts[0]);
    return index < 0 || !twins.splice(index, 1).length;
  });
  return moved.filter((line) => !spare.get(line.text)?.pop());
}

/**
 * `{action: {appeared, disappeared, flashed, facts}}`. A fact is `[key, before, after, sentence,
 * isMinor]`, so that the daemon can drop one that a later reading undoes.
 */
export function drain({ mayReuse = false } = {}) {
  const canReuse = mayReuse && baseline?.cost > COSTLY_READ_MS && !timeline.isDirty;
  const { traces, authorOf } = takeTraces();
  const before = baseline;
  const after = (baseline = canReuse ? baseline : readPage());
  const changes = {};
  if (!before) return changes;
  const of = (action) =>
    (changes[action] ??= { appeared: [], disappeared: [], flashed: [], facts: [], more: 0 });
  const add = (action, list, entry) => {
    if (of(action)[list].length < MOST_LINES) of(action)[list].push(entry());
    else of(action).more++;
  };

  const witness = (text) => [...traces].find(([, trace]) => trace.seen.has(text))?.[0];
  const [start, oldLines, newLines] = withoutCommonEnds(before.lines, after.lines);
  const [appeared, disappeared] = [unmatched(newLines, oldLines), unmatched(oldLines, newLines)];
  for (const line of appeared)
    add(authorOf(line.hosts) || witness(line.text) || BACKGROUND, "appeared", () => asSent(line));
  for (const line of disappeared)
    add(authorOf(line.hosts), "disappeared", () => shorten(line.text, 300));
  if (newLines.length && !appeared.length && !disappeared.length) {
    const now = shorten(after.lines[start].text, 60);
    const sentence = `the order changed: "${now}" stands where "${shorten(oldLines[0].text, 60)}" did`;
    const author = Math.max(authorOf(newLines[0].hosts), authorOf(oldLines[0].hosts));
    of(author).facts.push(["order", oldLines[0].text, now, sentence, false]);
  }

  for (const [action, trace] of traces) {
    of(action).flashed = flashedText(trace.seen, before, after);
    of(action).facts.push(...trace.facts, ...attributeFacts(trace), ...structureFacts(trace));
  }
  for (const [element, fact] of stateFacts(before, after)) of(authorOf([element])).facts.push(fact);
  delete changes[BACKGROUND];
  return changes;
}

function withoutCommonEnds(a, b) {
  let start = 0;
  while (start < a.length && a[start].text === b[start]?.text) start++;
  // Equal text at the end may be another row's, so there it must also be the same block.
  const isSame = (x, y) => x.text === y.text && x.hosts[0] === y.hosts[0];
  let end = 0;
  while (end < Math.min(a.length, b.length) - start && isSame(a.at(-1 - end), b.at(-1 - end)))
    end++;
  return [start, a.slice(start, a.length - end), b.slice(start, b.length - end)];
}

function flashedText(seen, before, after) {
  if (!seen.size) return [];
  const lasting = new Set([...before.lines, ...after.lines].map((line) => line.text));
  const blocks = new Set();
  const flashed = [];
  for (const [text, line] of seen) {
    const isNews = line.isRepeat || !lasting.has(text);
    // A counter that runs up flashes many texts in one place; its first will do.
    if (isNews && (line.isMessage || !blocks.has(line.block))) flashed.push(line.text);
    if (isNews) blocks.add(line.block);
  }
  return flashed;
}

function* stateFacts(before, after) {
  let count = 0;
  for (const [field, state] of after.fields) {
    const old = before.fields.get(field) ?? state;
    if (old === state || field === ownField || count++ > MOST_FACTS) continue;
    const checked = checkedState(field);
    const value = checked === null && shownValue(field, 60);
    const now =
      checked === null
        ? value
          ? `holds "${value}"`
          : "is empty"
        : `is ${checked ? "" : "un"}checked`;
    yield [
      field,
      [`value ${keyOf(field)}`, hashOf(old), hashOf(state), `${mention(field)} ${now}`, false],
    ];
  }
  for (const [now, then, verb] of [
    [after, before, "opened"],
    [before, after, "closed"],
  ]) {
    for (const dialog of now.dialogs) {
      if (then.dialogs.has(dialog) || closest(dialog, (at) => at !== dialog && now.dialogs.has(at)))
        continue;
      const isOpen = verb === "opened";
      yield [dialog, [`dialog ${keyOf(dialog)}`, !isOpen, isOpen, `a dialog ${verb}`, false]];
    }
  }
  const title = document.querySelector("title");
  if (title && before.title !== after.title) {
    yield [
      title,
      ["title", before.title, after.title, `the title is "${shorten(after.title, 80)}"`, false],
    ];
  }
}

// Values are compared by the daemon, which has no need to see a password to do so.
function hashOf(text) {
  let hash = 0;
  for (let index = 0; index < text.length; index++)
    hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return hash;
}

function attributeFacts({ attributes }) {
  const facts = [];
  for (const [element, olds] of attributes) {
    if (!element.isConnected || element.matches(UNSEEN)) continue;
    for (const [name, old] of olds) {
      const now = element.getAttribute(name);
      const words = STATE_WORDS[name];
      const [from, to] = words
        ? [words(old), words(now)]
        : [old, now].map((value) => blankIfUnset(name, value));
      if (from === to || name === "value" || facts.length >= MOST_FACTS) continue;
      const sentence = words
        ? `${mention(element)} is ${to}`
        : `${tagLabel(element)} ${attributeChange(name, old, now)}`;
      facts.push([
        `${name} ${keyOf(element)}`,
        hashOf(String(from)),
        hashOf(String(to)),
        sentence,
        !words,
      ]);
    }
  }
  return facts;
}

const blankIfUnset = (name, value) =>
  name === "class" || name === "style" ? (value ?? "").trim() : value;

function attributeChange(name, old, now) {
  if (name !== "class")
    return now === null ? `lost its ${name}` : `has ${name}="${shorten(now, 60)}"`;
  const [had, has] = [old, now].map((list) => new Set((list ?? "").split(/\s+/).filter(Boolean)));
  const [gained] = has.difference(had);
  return gained
    ? `gained the class ${gained}`
    : `lost the class ${[...had.difference(has)][0] ?? ""}`;
}

// Elements with no text, such as an image or a spinner. A re-render that puts back what was
// there is no change.
function structureFacts({ added, removed }) {
  const gone = [...removed].filter((element) => !element.isConnected && !element.matches(UNSEEN));
  const fresh = [...added].filter((element) => {
    const twin = gone.findIndex((old) => old.isEqualNode(element));
    if (twin >= 0) gone.splice(twin, 1);
    return twin < 0 && element.isConnected && !element.matches(UNSEEN);
  });
  const fact = (element, isThere) => {
    const sentence = `${tagLabel(element)} was ${isThere ? "added" : "removed"}`;
    return [`node ${keyOf(element)}`, !isThere, isThere, sentence, true];
  };
  return [
    ...fresh.slice(0, MOST_FACTS).map((at) => fact(at, true)),
    ...gone.slice(0, MOST_FACTS).map((at) => fact(at, false)),
  ];
}

/** Record something that only an event shows, for the action under way. */
export function noteFact(key, sentence, { isMinor = false } = {}) {
  if (!timeline.open) return;
  const { facts } = traceOf(timeline.open);
  const earlier = facts.findIndex((fact) => fact[0] === key);
  if (earlier >= 0) facts.splice(earlier, 1);
  if (facts.length < MOST_FACTS) facts.push([key, null, sentence, sentence, isMinor]);
}
