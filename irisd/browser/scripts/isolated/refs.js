// Numbers that stand for elements. A number means "this control of this record": frameworks
// replace a row's nodes, and also hand one row's nodes to another.
import { nameOf, selectorOf } from "./names.js";
import { hasIdentity, identityOf } from "./records.js";
import { roleOf } from "./roles.js";
import { isShown } from "./sight.js";
import { allElements, shorten } from "./tree.js";

const DESTRUCTIVE = /delete|remove|discard|archive|revoke|\bban\b|deactivate|erase/i;
const MOST_REFS = 200000;
const entries = new Map();
const numbers = new WeakMap();
let lastNumber = 0;

export function remember(
  element,
  role = roleOf(element),
  name = nameOf(element, role),
  wordCounts,
) {
  const known = entries.get(numbers.get(element));
  if (known && isSame(known, element, name)) {
    known.name = name;
    return numbers.get(element);
  }
  // A link is told from its twins by where it leads, which is far cheaper to know.
  const href =
    role === "link" &&
    /^(?!javascript:|#!?\/?$)./.test(element.getAttribute("href") ?? "") &&
    !element.closest("tr, [role=row]") &&
    element.getAttribute("href");
  const identity = href ? { href, key: [] } : identityOf(element, wordCounts);
  const { localName: tag } = element;
  const id = element.getAttribute("id");
  entries.set(++lastNumber, { node: new WeakRef(element), tag, id, role, name, identity });
  numbers.set(element, lastNumber);
  if (entries.size > MOST_REFS) entries.delete(entries.keys().next().value);
  return lastNumber;
}

// A lone control may change its caption, as Play does to Pause. In a list, a new name with no
// other words to go by means that the node now serves another row.
function isSame({ identity, name }, element, nameNow) {
  if (identity.href)
    return (
      identity.href === element.getAttribute("href") &&
      (name === nameNow || !looksReassigned(name, nameNow))
    );
  // A pane's Delete deletes whatever the pane shows now.
  if (identity.title && DESTRUCTIVE.test(name) && identityOf(element).title !== identity.title)
    return false;
  if (!identity.repeats) return name === nameNow || !looksReassigned(name, nameNow);
  return identity.key.length ? hasIdentity(element, identity) : name === nameNow;
}

// "Delete Alice" became "Delete Bob", as against "Count 1" becoming "Count 2".
function looksReassigned(before, after) {
  const [old, fresh] = [before, after].map((name) => name.replace(/\d+/g, "").trim().split(" "));
  return old.length > 1 && old[0] === fresh[0] && /^\p{Lu}/u.test(old[1]) && old[1] !== fresh[1];
}

/** The node that a number was last bound to, for the steps of one action. */
export function held(number) {
  const element = entries.get(number)?.node.deref();
  return element?.isConnected ? element : null;
}

/** That node even if it has left the page, for as long as it is still in memory. */
export const lastHeld = (number) => entries.get(number)?.node.deref();

/** `{element}` for what a number stands for now, or `{stale}` with what it stood for. */
export function recall(number) {
  const entry = entries.get(number);
  if (!entry) return { stale: "an element that is forgotten" };
  const element = held(number);
  if (element && isSame(entry, element, nameOf(element))) return { element };

  const alike = allElements().filter(
    (at) => at.localName === entry.tag && roleOf(at) === entry.role && nameOf(at) === entry.name,
  );
  const keepsId = (at) =>
    !entry.identity.repeats &&
    !DESTRUCTIVE.test(entry.name) &&
    entry.id &&
    !/\d/.test(entry.id) &&
    at.id === entry.id;
  const leadsThere = (at) =>
    !entry.identity.href || entry.identity.href === at.getAttribute("href");
  const heirs = alike
    .filter(leadsThere)
    .filter((at) => isShown(at) && (hasIdentity(at, entry.identity) || keepsId(at)));
  if (heirs.length === 1) {
    entry.node = new WeakRef(heirs[0]);
    numbers.set(heirs[0], number);
    return { element: heirs[0] };
  }
  const [word] = entry.identity.key;
  return {
    stale: `${entry.role} "${shorten(entry.name, 60)}"${word ? ` beside "${shorten(word, 60)}"` : ""}`,
  };
}

export function describe(element) {
  const role = roleOf(element);
  const name = nameOf(element, role);
  const number = remember(element, role, name);
  const { identity } = entries.get(number);
  const [word] = (identity.href ? identityOf(element) : identity).key;
  return {
    number,
    role,
    name: shorten(name, 100),
    selector: selectorOf(element),
    context: word && shorten(word, 60),
  };
}
