// Bringing new code into a page while keeping what the user has done there.
import { selectorOf } from "./names.js";
import { realFrame } from "./motion.js";
import { allElements, allRoots } from "./tree.js";

const FRESH = "iris-fresh";
const MOST_SCROLLERS = 20;
const SHORT_ANIMATION_MS = 1500;
// A framework's hot reload waits a frame's time before it renders.
const RENDER_MS = 30;
const MOST_ROUNDS = 10;

function withoutMark(href) {
  const url = new URL(href);
  if (url.searchParams.has(FRESH)) url.search = url.search.replace(/[?&]iris-fresh=\d+/, "");
  return url.href.replace(/\?$/, "");
}

function imports(sheet) {
  try {
    const rules = [...sheet.cssRules].filter((rule) => rule.styleSheet);
    return rules.flatMap(({ styleSheet }) => [styleSheet.href, ...imports(styleSheet)]);
  } catch {
    return []; // it is another origin's
  }
}

/** The old sheet stays until the new one is in, so the page is never without its styles. */
function swap(link) {
  const fresh = link.cloneNode();
  const href = withoutMark(link.href);
  fresh.removeAttribute("integrity");
  fresh.href = `${href}${href.includes("?") ? "&" : "?"}${FRESH}=${Date.now()}`;
  return new Promise((resolve) => {
    fresh.onload = fresh.onerror = () => {
      link.remove();
      resolve();
    };
    link.after(fresh);
  });
}

/** Returns those of the URLs that were found, as a link or as what a link imports. */
export async function swapSheets({ urls }) {
  const links = allRoots().flatMap((root) => [...root.querySelectorAll("link[rel~=stylesheet]")]);
  const swapped = [];
  const swaps = links.map((link) => {
    if (!link.href || link.disabled) return null;
    const own = withoutMark(link.href);
    const held = urls.includes(own) && urls.length === 1 ? [own] : [own, ...imports(link.sheet)];
    const wanted = held.filter((url) => urls.includes(url));
    swapped.push(...wanted);
    return wanted.length ? swap(link) : null;
  });
  await Promise.all(swaps);
  return swapped;
}

/** What a new style sets going is put at its end, since that is what the edit means. */
function endTransitions() {
  for (const animation of allRoots().flatMap((root) => root.getAnimations())) {
    if (animation.playState !== "running" || animation.timeline !== document.timeline) continue;
    const { endTime, localTime } = animation.effect.getComputedTiming();
    const isSoonOver = endTime - localTime < SHORT_ANIMATION_MS;
    if (animation.playbackRate && (isSoonOver || animation instanceof CSSTransition)) {
      animation.finish();
    }
  }
}

/** Wait for the page to have drawn what it was given. */
export async function calm({ ranScripts }) {
  let hasMutated = ranScripts;
  const observer = new MutationObserver(() => (hasMutated = true));
  observer.observe(document, { subtree: true, childList: true, characterData: true });
  for (let round = 0; hasMutated && round < MOST_ROUNDS; round++) {
    hasMutated = false;
    await new Promise((resolve) => setTimeout(resolve, RENDER_MS));
    await realFrame();
  }
  observer.disconnect();
  endTransitions();
  document.documentElement?.getBoundingClientRect(); // layout is what asks for fonts
  await Promise.race([document.fonts.ready, new Promise((resolve) => setTimeout(resolve, 2000))]);
}

export const scrollPositions = () =>
  allElements()
    .filter((element) => element.scrollTop || element.scrollLeft)
    .slice(0, MOST_SCROLLERS)
    .map((element) => [selectorOf(element), element.scrollLeft, element.scrollTop]);

export function restoreScroll({ positions }) {
  for (const [selector, left, top] of positions) {
    const element = selector.includes(">>>") ? null : document.querySelector(selector);
    element?.scrollTo({ left, top, behavior: "instant" });
  }
}
