// The isolated world's side of the line to the scripts in the page's own world.

export const closedRoots = new WeakMap();
export const clickListeners = new WeakSet();

let answer;
performance.addEventListener("iris:answer", ({ detail }) => (answer = JSON.parse(detail)));
performance.addEventListener("iris:root", ({ relatedTarget }) => adoptRoot(relatedTarget));
performance.addEventListener("iris:listens", (event) => clickListeners.add(event.relatedTarget));

/** Undefined where the hooks do not run, as in a frame sandboxed without scripts. */
export function ask(question, argument, line = "iris:ask") {
  answer = undefined;
  const detail = JSON.stringify([question, argument]);
  performance.dispatchEvent(new CustomEvent(line, { detail }));
  return answer;
}

/** The same, of still.js. */
export const askClock = (question, argument) => ask(question, argument, "iris:clock");

export function adoptRoot(root) {
  if (root instanceof ShadowRoot) closedRoots.set(root.host, root);
}

export function checkListeners(root) {
  performance.dispatchEvent(new FocusEvent("iris:check", { relatedTarget: root }));
}

/** JSON for the daemon. Half of an emoji, as a page can hold, is not valid in UTF-8. */
export const encode = (value) =>
  JSON.stringify(value, (_, item) => (typeof item === "string" ? item.toWellFormed() : item));
