// Finding a point where the mouse reaches an element, or the reason that there is none.
import { reaches } from "./guard.js";
import { mention, tagLabel } from "./names.js";
import { held } from "./refs.js";
import { checkedState, isControlRole, isDisabled, roleOf } from "./roles.js";
import { nextFrame } from "./settle.js";
import { hasArea, intersect, isDialog, isShown, sightOf, takesRoom, viewportBox } from "./sight.js";
import { closest, contains, elementAt, labelsOf, parentOf } from "./tree.js";

const SPOTS = [
  [0.5, 0.5],
  [0.2, 0.5],
  [0.8, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.05, 0.1],
  [0.95, 0.1],
  [0.05, 0.9],
  [0.95, 0.9],
];
const MOVING = /transform|translate|scale|rotate|^(top|left|right|bottom|margin|height|width|max)/i;

/** Why an element cannot be seen, or null if it can. */
export function whyHidden(element) {
  const sight = sightOf(element);
  if (sight?.shown) return takesRoom(element) ? null : "it has no size";
  const topmost = (test) => {
    let found = null;
    for (let at = element; at; at = parentOf(at)) if (test(at)) found = at;
    return found;
  };
  const blame = (at, what) =>
    at === element ? `it ${what}` : `its ancestor ${tagLabel(at)} ${what}`;
  if (!sight) {
    const undisplayed = topmost((at) => getComputedStyle(at).display === "none");
    if (undisplayed) return blame(undisplayed, "has display: none");
    return closest(element, (at) => at.matches("details:not([open])"))
      ? "it is inside a closed details"
      : "it is not rendered";
  }
  if (sight.hidden)
    return blame(
      topmost((at) => sightOf(at).hidden),
      "has visibility: hidden",
    );
  if (sight.faded)
    return blame(
      topmost((at) => sightOf(at).faded),
      "has opacity: 0",
    );
  const clipper = closest(parentOf(element), (at) => getComputedStyle(at).overflow !== "visible");
  const isOnScreen = hasArea(intersect(element.getBoundingClientRect(), viewportBox()));
  if (clipper && clipper !== document.body && (isOnScreen || sight.style.position !== "fixed")) {
    return `it is clipped by ${tagLabel(clipper)} (overflow: ${getComputedStyle(clipper).overflow})`;
  }
  return isOnScreen || !takesRoom(element) ? "it is clipped to nothing" : "it lies off the page";
}

function boxesOf(element) {
  const own = [...element.getClientRects()].filter(hasArea);
  if (own.length) return own;
  const range = document.createRange();
  range.selectNodeContents(element);
  return [...range.getClientRects()].filter(hasArea);
}

/** `{x, y}` where a press reaches the element, else `{cover}` with what it would hit. */
function pointOn(element) {
  let cover = null;
  let overControl = null;
  for (const whole of boxesOf(element).slice(0, 5)) {
    const box = intersect(whole, viewportBox());
    if (!hasArea(box)) continue;
    for (const [across, down] of SPOTS) {
      const point = {
        x: box.left + (box.right - box.left) * across,
        y: box.top + (box.bottom - box.top) * down,
      };
      const hit = elementAt(point.x, point.y);
      if (!hit || !reaches(hit, element)) {
        cover ??= hit;
        continue;
      }
      // The middle of a row or a label may be a button or a link, which is not what was asked for.
      const inner = closest(hit, (at) => at === element || isControlRole(roleOf(at)));
      if (!inner || inner === element || inner === element.control || !contains(element, inner))
        return point;
      overControl ??= point;
    }
  }
  return overControl ?? { cover };
}

const finiteAnimations = (element) =>
  element
    .getAnimations()
    .filter(
      (animation) =>
        animation.playState === "running" && animation.effect.getComputedTiming().endTime < 5000,
    );

const isAnimated = (element) => closest(element, (at) => finiteAnimations(at).length > 0) !== null;

const isSliding = (element) =>
  closest(parentOf(element), (at) =>
    finiteAnimations(at).some((animation) =>
      animation.effect
        .getKeyframes()
        .flatMap(Object.keys)
        .some((name) => MOVING.test(name)),
    ),
  ) !== null;

function coverProblem(element, cover) {
  if (getComputedStyle(element).pointerEvents === "none") return "has pointer-events: none";
  if (!cover) return "is outside the viewport, and scrolling does not bring it in";
  const modal = document.querySelector(":modal");
  if (modal && !contains(modal, element)) return `is behind the open ${mention(modal)}`;
  const isLayer = (at) =>
    !contains(at, element) &&
    (isDialog(at) || /fixed|sticky|absolute/.test(getComputedStyle(at).position));
  const layer = closest(cover, isLayer) ?? cover;
  const label = mention(layer);
  return `is covered by ${label.startsWith(tagLabel(layer)) ? label : `${tagLabel(layer)} (${label})`}`;
}

// A styled checkbox or file button hides its input, and is pressed through its label or wrapper.
function surfacesOf(element) {
  if (!element.matches("input:is([type=checkbox], [type=radio], [type=file])")) return [element];
  const sight = sightOf(element);
  const isTransparent = sight && !sight.hidden && !sight.clipped && isShown(parentOf(element));
  const labels = labelsOf(element).filter((label) => !whyHidden(label));
  const surfaces = [...(isTransparent && takesRoom(element) ? [element] : []), ...labels];
  return surfaces.length ? surfaces : [element];
}

/** Everything that keeps an element from the mouse. The page is left where it was. */
export function obstacles(element) {
  const isInert = sightOf(element)?.inert;
  const found = [isDisabled(element) && "it is disabled", isInert && "it is inert"];
  const [surface] = surfacesOf(element);
  const isInView = boxesOf(surface).some((box) => hasArea(intersect(box, viewportBox())));
  if (!isInert && !whyHidden(surface)) {
    let point = pointOn(surface);
    if ("cover" in point) point = whileCentred(surface, () => pointOn(surface));
    if ("cover" in point) found.push(`it ${coverProblem(surface, point.cover)}`);
  }
  return { found: found.filter(Boolean), isInView };
}

function whileCentred(element, look) {
  const places = [];
  for (let at = parentOf(element); at; at = parentOf(at))
    places.push([at, at.scrollLeft, at.scrollTop]);
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const seen = look();
  for (const [at, left, top] of places) at.scrollTo({ left, top, behavior: "instant" });
  return seen;
}

/**
 * `{x, y}` to press, or `{problem, isChanging, hoverAt}`. `hoverAt` is where the mouse might
 * reveal an element that shows only on hover.
 */
export async function aim({ number, needsEnabled }) {
  const element = held(number);
  if (!element) return { isGone: true };
  if (needsEnabled && isDisabled(element)) return { problem: "is disabled" };
  if (sightOf(element)?.inert) return { problem: "is inert" };
  const surfaces = surfacesOf(element);
  const isTransparentInput =
    surfaces[0].matches("input, select") &&
    (checkedState(element) !== null || /file|select/.test(element.type));
  const sight = sightOf(surfaces[0]);
  const hidden = whyHidden(surfaces[0]);
  if (hidden && !(isTransparentInput && sight?.faded && isShown(parentOf(element)))) {
    const shownPart = closest(parentOf(element), (at) => !whyHidden(at));
    const hoverAt =
      sight && !sight.clipped && shownPart && shownPart !== document.body
        ? await reach(shownPart)
        : {};
    return {
      problem: `is not visible: ${hidden}`,
      isChanging: isAnimated(element),
      hoverAt: "x" in hoverAt ? hoverAt : null,
    };
  }
  if (isSliding(element)) return { problem: "is still moving", isChanging: true };
  let cover;
  for (const surface of surfaces) {
    const point = await reach(surface);
    if ("x" in point) return point;
    cover ??= point.cover;
  }
  return {
    problem: coverProblem(surfaces[0], cover),
    isChanging: Boolean(cover) && isAnimated(cover),
  };
}

async function reach(element) {
  let point = pointOn(element);
  for (const block of ["center", "end", "start"]) {
    if ("x" in point) break;
    const before = element.getBoundingClientRect();
    element.scrollIntoView({ block, inline: "center", behavior: "instant" });
    const after = element.getBoundingClientRect();
    // What the scroll sets off must not pass for the action's effect.
    if (before.x !== after.x || before.y !== after.y) await nextFrame();
    const cover = point.cover;
    point = pointOn(element);
    if (point.cover && point.cover === cover && fillsViewport(cover)) break;
  }
  return point;
}

function fillsViewport(element) {
  const { width, height } = element.getBoundingClientRect();
  return width >= innerWidth * 0.9 && height >= innerHeight * 0.9;
}

/** The middle of what can be seen of an element, scrolled into view, whatever lies over it. */
export async function centre({ number }) {
  const element = held(number);
  const hidden = element ? whyHidden(element) : "it has left the page";
  if (hidden) return { problem: `is not visible: ${hidden}` };
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  await nextFrame();
  const box = intersect(element.getBoundingClientRect(), viewportBox());
  return { x: (box.left + box.right) / 2, y: (box.top + box.bottom) / 2 };
}

/** Where a frame's own coordinates start in this document, and their scale. */
export function frameOrigin(owner) {
  const box = owner.getBoundingClientRect();
  const style = getComputedStyle(owner);
  const scale = owner.offsetWidth ? box.width / owner.offsetWidth : 1;
  return {
    x: box.left + (owner.clientLeft + parseFloat(style.paddingLeft)) * scale,
    y: box.top + (owner.clientTop + parseFloat(style.paddingTop)) * scale,
    scale,
  };
}

/** Carry a point from a child frame into this document, checking that nothing here covers it. */
export async function lift(owner, { x, y }) {
  for (const mayScroll of [true, false]) {
    const origin = frameOrigin(owner);
    const point = { x: origin.x + x * origin.scale, y: origin.y + y * origin.scale };
    const hit = elementAt(point.x, point.y);
    if (hit === owner) return point;
    if (!mayScroll)
      return { problem: coverProblem(owner, hit), isChanging: Boolean(hit) && isAnimated(hit) };
    owner.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    scrollBy({
      top: frameOrigin(owner).y + y * origin.scale - innerHeight / 2,
      behavior: "instant",
    });
    await nextFrame();
  }
}
