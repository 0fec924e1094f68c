// Makes sure that a click lands on the element that it was aimed at. The page can move between
// aiming and clicking; a press that would land elsewhere is swallowed, and the daemon aims again.
import { mention } from "./names.js";
import { closest, contains, elementAt } from "./tree.js";

const GUARDED = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "dblclick",
  "auxclick",
  "contextmenu",
];
let guard = null;

/** Whether a press on `hit` reaches `element`, itself or through its label. */
export const reaches = (hit, element) =>
  contains(element, hit) ||
  closest(hit, (at) => at.matches("label, a[href], button"))?.control === element;

function check(event) {
  if (!guard || !event.isTrusted) return;
  const { element } = guard;
  if (!guard.verdict) {
    const hit = elementAt(event.clientX, event.clientY);
    const isOnTarget = Boolean(element && hit && reaches(hit, element));
    guard.verdict = isOnTarget ? { landed: true } : { landed: false, on: hit && mention(hit) };
    guard.box = element?.getBoundingClientRect();
  }
  if (!guard.verdict.landed) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (event.type === "pointerup" && element.isConnected && !guard.isReleased) {
    // Pressing blurs a field, whose error message can push the button from under the pointer.
    guard.isReleased = true;
    const { x, y } = element.getBoundingClientRect();
    const hit = elementAt(event.clientX, event.clientY);
    const hasMoved = element.checkVisibility() && (x !== guard.box.x || y !== guard.box.y);
    if (hasMoved && !(hit && reaches(hit, element)))
      guard.verdict = { landed: false, on: hit && mention(hit) };
  }
}

export function listenFirst() {
  for (const type of GUARDED) addEventListener(type, check, true);
}

/** With no element, every press in this frame is swallowed. */
export function armGuard(element) {
  listenFirst();
  guard = { element };
}

/** `{landed, on}` for the guarded element's frame, else null. */
export function disarmGuard() {
  const verdict = guard?.element ? (guard.verdict ?? { landed: false }) : null;
  guard = null;
  return verdict;
}
