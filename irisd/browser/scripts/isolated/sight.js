// What a person can see. A "sight" is an element's visibility, worked out from its parent's.
import { childrenOf, parentOf } from "./tree.js";

const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };
const OPEN_SIGHT = { clip: EVERYWHERE, absoluteClip: EVERYWHERE, faded: false, inert: false };
const SMALLEST_SEEN = 1.5; // screen-reader-only boxes are one pixel

export function intersect(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

export const hasArea = (box) =>
  box.right - box.left >= SMALLEST_SEEN && box.bottom - box.top >= SMALLEST_SEEN;

export const viewportBox = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

const isOutside = (box, clip) =>
  box.right <= clip.left ||
  box.left >= clip.right ||
  box.bottom <= clip.top ||
  box.top >= clip.bottom;

function pageBox() {
  const leftToRight = document.dir !== "rtl";
  return { ...EVERYWHERE, top: -scrollY, left: leftToRight ? -scrollX : -Infinity };
}

const isBlinking = (element) =>
  element.getAnimations().some((animation) => animation.effect.getTiming().iterations === Infinity);

function isCutAway(style, isOutOfFlow) {
  if (isOutOfFlow && /^rect\(([01]px),? \1,? \1,? \1\)$/.test(style.clip)) return true;
  return /^(inset\((50|100)%\)|circle\(0)/.test(style.clipPath);
}

function clipForChildren(element, style, clip, box) {
  if (element === document.body || element === document.documentElement) return clip;
  const inner = intersect(clip, box);
  if (!hasArea(inner) && style.overflowX !== "visible" && style.overflowY !== "visible")
    return NOWHERE;
  // What a scroll container holds can be scrolled to, wherever it lies now.
  const edges = (overflow) =>
    overflow === "visible" ? clip : /auto|scroll/.test(overflow) ? EVERYWHERE : inner;
  const { left, right } = edges(style.overflowX);
  const { top, bottom } = edges(style.overflowY);
  return { left, right, top, bottom };
}

/** Null if neither the element nor anything in it is rendered. */
function sightFrom(parent, element) {
  const style = getComputedStyle(element);
  const { display } = style;
  if (display === "none") return null;
  const isBoxless = display === "contents";
  if (!isBoxless && !element.checkVisibility()) return null;

  const { position } = style;
  const isOutOfFlow = position === "absolute" || position === "fixed";
  let clip = position === "absolute" ? parent.absoluteClip : parent.clip;
  let box;
  if (position === "fixed" && !element.offsetParent) clip = viewportBox();
  else if (isOutOfFlow || style.transform !== "none") clip = intersect(clip, pageBox());
  if (isCutAway(style, isOutOfFlow)) clip = NOWHERE;
  let clipped = clip === NOWHERE;
  if (clip !== EVERYWHERE && !clipped && !isBoxless) {
    box = element.getBoundingClientRect();
    clipped = isOutside(box, clip) && (box.width > 0 || box.height > 0);
  }

  const isInline = isBoxless || display === "inline";
  const inner =
    isInline || style.overflow === "visible"
      ? clip
      : clipForChildren(element, style, clip, box ?? element.getBoundingClientRect());
  const faded = parent.faded || (style.opacity < 0.02 && !isBlinking(element));
  const hidden = style.visibility !== "visible";
  const inert = element.matches(":modal") ? false : parent.inert || element.hasAttribute("inert");
  return {
    style,
    isInline,
    clip: inner,
    absoluteClip: position === "static" && inner !== NOWHERE ? parent.absoluteClip : inner,
    faded,
    hidden,
    inert,
    clipped: clipped || inner === NOWHERE,
    shown: !faded && !hidden && !clipped && inner !== NOWHERE,
  };
}

export function sightOf(element) {
  const parent = parentOf(element);
  const outer = parent ? sightOf(parent) : OPEN_SIGHT;
  return outer && sightFrom(outer, element);
}

export const isShown = (element) => Boolean(element.isConnected && sightOf(element)?.shown);

/** Whether an element takes up room, itself or through what overflows it. */
export function takesRoom(element) {
  if (hasArea(element.getBoundingClientRect())) return true;
  const range = document.createRange();
  range.selectNodeContents(element);
  return hasArea(range.getBoundingClientRect());
}

/**
 * Visit the rendered tree. `enter(element, sight)` may return false to skip what is inside, and
 * `text(node, sight)` gets each text node that is not hidden or clipped, and `unrendered(element)`
 * each element at which rendering stops.
 */
export function walk(root, visitor, sight = root && sightOf(root)) {
  if (!sight) return visitor.unrendered?.(root);
  if (visitor.enter(root, sight) === false) return;
  const children = childrenOf(root);
  for (let index = 0; index < children.length; index++) {
    const child = children[index];
    if (child.nodeType === Node.ELEMENT_NODE) {
      walk(child, visitor, sightFrom(sight, child));
    } else if (child.nodeType === Node.TEXT_NODE && !sight.hidden && !sight.clipped) {
      visitor.text?.(child, sight);
    }
  }
  visitor.leave?.(root, sight);
}

const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true], .modal";

export const isDialog = (element) => element.matches(DIALOGS);

/** Of the dialogs on show, the top one that keeps the user from the rest of the page. */
export function modalAmong(dialogs) {
  const blocksPage = (dialog) => {
    if (dialog.matches(":modal, [aria-modal=true]")) return true;
    const corners = [
      [2, 2],
      [innerWidth - 20, innerHeight - 20],
    ];
    return corners.every(([x, y]) => {
      for (let at = document.elementFromPoint(x, y); at; at = at.parentElement) {
        const { width, height } = at.getBoundingClientRect();
        const fillsViewport = width >= innerWidth - 20 && height >= innerHeight - 20;
        if (fillsViewport && getComputedStyle(at).position === "fixed") return true;
      }
      return false;
    });
  };
  const modals = dialogs.filter((dialog) => takesRoom(dialog) && blocksPage(dialog));
  const centre = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  return modals.findLast((dialog) => dialog.contains(centre)) ?? modals.at(-1) ?? null;
}
