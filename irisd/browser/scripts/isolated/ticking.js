// Elements that the page keeps changing by itself, as a clock or a carousel.

const SMALL = 2000;
const ticks = new WeakMap();

const wording = (element) => element.textContent.replace(/\d+/g, "0").slice(0, SMALL);

/** For a mutation that a repeating timer made. */
export function noteTick(element, { type, oldValue, attributeName }) {
  const known = ticks.get(element);
  if (known?.kind === "all") return;
  if (type === "attributes") {
    if (oldValue !== element.getAttribute(attributeName)) ticks.set(element, { kind: "all" });
    return;
  }
  const words = wording(element);
  ticks.set(element, { kind: known && known.words !== words ? "all" : "digits", words });
}

/** "digits" if only its numbers have changed so far, "all" if more has, else undefined. */
export const ticksOf = (element) => ticks.get(element)?.kind;
