// One pass over the page that lists everything that words could mean.
import { readLines } from "./lines.js";
import {
  buttonCaption,
  contentText,
  hintsOf,
  labelOf,
  labelsText,
  nameOf,
  nearbyLabel,
  placeholderOf,
} from "./names.js";
import {
  actsOnClick,
  isControlRole,
  isFieldRole,
  isNativeField,
  isToggleRole,
  roleOf,
} from "./roles.js";
import { isDialog, isShown, modalAmong, takesRoom } from "./sight.js";
import { allElements, closest, labelsOf, parentOf, squeeze } from "./tree.js";
import { FIT, phrase } from "./wording.js";

const LONGEST_TEXT = 300;
const HOLDS_OPTIONS = new Set(["listbox"]);

/** An element with the words for it. Each name has a ceiling on the fit that it can earn. */
class Item {
  #names;
  texts = [];

  constructor(element, role, traits) {
    this.element = element;
    this.role = role;
    this.isControl = isControlRole(role);
    Object.assign(this, traits);
  }

  get names() {
    return (this.#names ??= this.#gather()
      .filter(([text]) => text)
      .map(([text, ceiling, from]) => ({ ...phrase(text), text, ceiling, from })));
  }

  #gather() {
    const { element, role, texts } = this;
    const title = squeeze(element.getAttribute("title") ?? "");
    if (!this.isControl) {
      const label = labelOf(element) || (texts.length ? "" : title);
      const hints = this.isClickable ? hintsOf(element, Boolean(label || texts.length)) : [];
      return [
        [label, FIT.exact],
        ...texts.map((text) => [text, FIT.exact]),
        [title, FIT.secondary],
        ...hints.map((hint) => [hint, FIT.hinted]),
      ];
    }
    const name = element.localName === "option" ? squeeze(element.label) : nameOf(element, role);
    const isField = isNativeField(element) || isFieldRole(role) || isToggleRole(role);
    const nearby = isField && !labelOf(element) ? nearbyLabel(element) : "";
    const isEditable = isFieldRole(role) && role !== "combobox";
    const caption = isNativeField(element)
      ? buttonCaption(element)
      : isEditable
        ? ""
        : contentText(element, { withAriaHidden: true });
    const isSelect = element.localName === "select";
    const prompt = isSelect && element.options[0]?.value === "" ? element.options[0].label : "";
    return [
      [name === nearby ? "" : name, FIT.exact],
      [nearby, FIT.exact, "nearby"],
      [labelsText(element), FIT.exact],
      [placeholderOf(element), nearby || labelOf(element) ? FIT.secondary : FIT.exact],
      [caption === name ? "" : caption, FIT.exact],
      [title, FIT.secondary],
      ...(isEditable ? [] : texts.map((text) => [text, FIT.secondary])),
      [prompt, FIT.scattered],
      [isSelect && element.selectedOptions[0]?.label, FIT.scattered, "value"],
      ...hintsOf(element, /\p{L}{2}/u.test(name)).map((hint) => [hint, FIT.hinted]),
    ];
  }
}

// A styled checkbox or upload button hides its input behind something that is on show.
export function isStyledInput(element) {
  if (!element.matches("input:is([type=checkbox], [type=radio], [type=file])")) return false;
  const parent = parentOf(element);
  if (labelsOf(element).some(isShown)) return true;
  return isShown(parent) && (element.type === "file" || element.checkVisibility());
}

export function survey() {
  const items = new Map();
  const shown = [];
  const dialogs = [];
  const add = (element, traits) => {
    if (!items.has(element)) items.set(element, new Item(element, roleOf(element), traits));
    return items.get(element);
  };
  const order = new Map();
  const lines = readLines(document.documentElement, {
    unrendered(element) {
      if (element && isStyledInput(element)) order.set(add(element).element, order.size);
    },
    onElement(element, sight) {
      if (sight.inert && !element.querySelector(":modal")) return false;
      order.set(element, order.size);

      const role = roleOf(element);
      if (!sight.shown) {
        // It may be one that shows on hover.
        if (isControlRole(role) && isStyledInput(element)) add(element);
        else if (
          isControlRole(role) &&
          !sight.clipped &&
          sight.style.pointerEvents !== "none" &&
          !sight.hidden
        )
          add(element, { isFaded: true });
        return true;
      }
      shown.push(element);
      if (isDialog(element)) dialogs.push(element);
      if (element.localName === "label" && element.control && isStyledInput(element.control)) {
        order.set(add(element.control).element, order.get(element.control) ?? order.size);
      }
      if (isControlRole(role)) {
        if (takesRoom(element) || isStyledInput(element)) add(element);
      } else if (!element.control && actsOnClick(element, sight.style))
        add(element, { isClickable: true });
      else if (
        element.matches("img, svg, canvas, [aria-label], [title]") &&
        !enclosingControl(element, items)
      )
        add(element);
      return true;
    },
  });

  for (const { text, hosts } of lines) {
    const pieces = hosts.slice(1).map((host) => [host, squeeze(host.textContent)]);
    const isOnePiece = pieces.some(([, piece]) => piece === text);
    for (const [host, piece] of isOnePiece ? pieces : [[hosts[0], text], ...pieces]) {
      if (!piece || !text.includes(piece)) continue;
      const control = enclosingControl(host, items);
      const isClickable =
        !control &&
        (getComputedStyle(host).cursor === "pointer" ||
          closest(host, (at) => items.get(at)?.isClickable) !== null);
      (control ?? add(host, { isClickable })).texts.push(piece.slice(0, LONGEST_TEXT));
    }
  }
  const inOrder = [...items.values()].sort((a, b) => order.get(a.element) - order.get(b.element));
  return { items: inOrder, shown, lines, modal: modalAmong(dialogs) };
}

function enclosingControl(element, items) {
  for (let at = element; at; at = parentOf(at)) {
    const item = items.get(at.localName === "label" && at.control ? at.control : at);
    if (item?.isControl && !HOLDS_OPTIONS.has(item.role)) return item;
  }
  return null;
}

export const itemFor = (element) => new Item(element, roleOf(element));

/** The options of the drop-downs on show, which are not rendered until one opens. */
export const nativeOptions = ({ items }) =>
  items
    .filter((item) => item.element.localName === "select")
    .flatMap((item) => [...item.element.options].map(itemFor));

/** The controls and text that are in the document but not on show. */
export function unseenItems({ items, shown }) {
  const seen = new Set([...shown, ...items.map((item) => item.element)]);
  const unseen = [];
  for (const element of allElements()) {
    if (seen.has(element) || element.matches("head *, script, style, option, [type=hidden]"))
      continue;
    const item = itemFor(element);
    const hasText = [...element.childNodes].some(
      (node) => node.nodeType === Node.TEXT_NODE && node.data.trim(),
    );
    if (
      !item.isControl &&
      (!hasText || closest(element, (at) => at.control || isControlRole(roleOf(at))))
    )
      continue;
    if (!item.isControl) item.texts.push(squeeze(element.textContent).slice(0, LONGEST_TEXT));
    unseen.push(item);
  }
  return unseen;
}
