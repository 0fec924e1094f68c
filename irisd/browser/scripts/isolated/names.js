// What an element is called: its accessible name, and the other words that people use for it.
import { isNativeField, isToggleRole, roleOf } from "./roles.js";
import { childrenOf, labelsOf, parentOf, shorten, squeeze } from "./tree.js";

const NAMED_BY_CONTENT = new Set([
  "button",
  "link",
  "heading",
  "option",
  "menuitem",
  "menuitemcheckbox",
  "menuitemradio",
  "tab",
  "treeitem",
  "checkbox",
  "radio",
  "switch",
  "cell",
  "gridcell",
  "columnheader",
  "rowheader",
  "generic",
  "paragraph",
  "listitem",
  "row",
  "status",
  "alert",
  "tooltip",
]);
const NO_TEXT = new Set(["script", "style", "noscript", "template", "input", "select", "textarea"]);
const LONGEST_CONTENT = 400;
const LONGEST_NEARBY_LABEL = 80;
const CONTROLS = "input:not([type=hidden]), select, textarea, button, a[href], [role=combobox]";

/** The text inside an element, as a screen reader would join it. */
export function contentText(root, { withAriaHidden = false } = {}) {
  const withHidden = !root.checkVisibility() && getComputedStyle(root).display !== "contents";
  let text = "";
  (function collect(element) {
    for (const child of childrenOf(element)) {
      if (text.length > LONGEST_CONTENT) return;
      if (child.nodeType === Node.TEXT_NODE) text += child.data.replace(/\s+/g, " ");
      if (child.nodeType !== Node.ELEMENT_NODE || NO_TEXT.has(child.localName)) continue;
      if (!withAriaHidden && child.getAttribute("aria-hidden") === "true") continue;
      const { display, visibility } = getComputedStyle(child);
      const isTitle = child.localName === "title";
      if (!withHidden && !isTitle && (display === "none" || visibility !== "visible")) continue;
      const label = withAriaHidden
        ? null
        : (child.getAttribute("aria-label") ?? child.getAttribute("alt"));
      const gap =
        label || child.localName === "br" || !/^(inline|contents)$/.test(display) ? " " : "";
      text += gap;
      if (label) text += label;
      else collect(child);
      text += gap;
    }
  })(root);
  return squeeze(text);
}

/** The name that the author gave on purpose. */
export function labelOf(element) {
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const root = element.getRootNode();
  const labellers = ids.map((id) => root.getElementById?.(id)).filter(Boolean);
  const caption = element.matches("fieldset, table, figure, svg")
    ? element.querySelector(":scope > :is(legend, caption, figcaption, title)")
    : null;
  return (
    squeeze(labellers.map((at) => at.getAttribute("aria-label") ?? contentText(at)).join(" ")) ||
    squeeze(element.getAttribute("aria-label") ?? "") ||
    labelsText(element) ||
    squeeze(element.getAttribute("alt") ?? "") ||
    (caption ? contentText(caption) : "")
  );
}

export const labelsText = (element) =>
  squeeze(
    labelsOf(element)
      .map((label) => contentText(label))
      .join(" "),
  );

export const placeholderOf = (element) =>
  squeeze(
    element.getAttribute("placeholder") ??
      element.getAttribute("aria-placeholder") ??
      element.getAttribute("data-placeholder") ??
      "",
  );

export function buttonCaption(element) {
  if (!element.matches("input:is([type=submit], [type=reset], [type=button])")) return "";
  return squeeze(element.value) || { submit: "Submit", reset: "Reset", button: "" }[element.type];
}

function generatedText(element) {
  const parts = ["::before", "::after"].map((part) => getComputedStyle(element, part).content);
  return squeeze(parts.map((content) => /^"(.*)"$/.exec(content)?.[1] ?? "").join(""));
}

export function nameOf(element, role = roleOf(element)) {
  const byContent = NAMED_BY_CONTENT.has(role) && !isNativeField(element);
  const wantsLabel = isNativeField(element) || !byContent || isToggleRole(role);
  return (
    labelOf(element) ||
    buttonCaption(element) ||
    (byContent ? contentText(element) : "") ||
    squeeze(element.getAttribute("title") ?? "") ||
    placeholderOf(element) ||
    (wantsLabel && element.matches(`${CONTROLS}, [role], [contenteditable]`)
      ? nearbyLabel(element)
      : "") ||
    (byContent ? contentText(element, { withAriaHidden: true }) || generatedText(element) : "")
  );
}

/** Text that stands where a label would, for a field that has none. */
export function nearbyLabel(field) {
  const role = roleOf(field);
  if (
    !field.matches("input, select, textarea, [contenteditable]") &&
    !/box$|switch|radio|slider/.test(role)
  )
    return "";
  if (role === "button" || (!field.checkVisibility() && role === "file")) return "";
  const cell = field.closest("td");
  const header = cell?.closest("table").rows[0].cells[cell.cellIndex];
  if (header?.localName === "th" && !isToggleRole(role)) return contentText(header);
  const sides = isToggleRole(role) ? ["nextSibling", "previousSibling"] : ["previousSibling"];
  for (let at = field, level = 0; at && level < 3; at = parentOf(at), level++) {
    if (
      at !== field &&
      at.querySelectorAll("input:not([type=hidden]), select, textarea").length > 1
    )
      break;
    for (const side of sides) {
      const text = textBeside(at, side);
      if (text) return text.length > LONGEST_NEARBY_LABEL ? "" : text;
    }
    // A floating label follows its field.
    const next = at.nextElementSibling;
    if (
      next?.localName === "label" &&
      !next.control &&
      !next.nextElementSibling?.matches(CONTROLS)
    ) {
      return contentText(next);
    }
  }
  return "";
}

function textBeside(node, side) {
  for (let at = node[side]; at; at = at[side]) {
    if (at.nodeType === Node.TEXT_NODE && squeeze(at.data)) return squeeze(at.data);
    if (at.nodeType !== Node.ELEMENT_NODE || !at.checkVisibility()) continue;
    if (
      at.matches(CONTROLS) ||
      at.querySelector(CONTROLS) ||
      at.control ||
      at.matches("ul, ol, table")
    )
      return "";
    const text = contentText(at);
    if (/[\p{L}\p{N}]/u.test(text)) return text;
  }
  return "";
}

/** Words from the markup, for when nothing that a person can read fits. */
export function hintsOf(element, hasName) {
  const hints = ["name", "id", "data-testid", "autocomplete"].map((key) =>
    element.getAttribute(key),
  );
  if (element.matches("input:not([type=text], [type=checkbox], [type=radio], [type=button])")) {
    hints.push(element.getAttribute("type"));
  }
  if (/^\s*[×✕✖xX]\s*$/.test(element.textContent)) hints.push("close");
  hints.push(...iconWords(element), ...(hasName ? [] : element.classList));
  return hints
    .filter(Boolean)
    .map((hint) => hint.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[-_]+/g, " "));
}

export function iconWords(element) {
  const icons = [element, ...element.querySelectorAll("i, svg, span")].slice(0, 4);
  const pattern =
    /^(?:fa|bi|icon|glyphicon|lucide|mdi|feather)-(?!(?:fw|[x]?[sl][mg]|xs|\dx|solid|regular)$)(.+)/;
  return icons.flatMap((icon) =>
    [...icon.classList].map((name) => pattern.exec(name)?.[1]).filter(Boolean),
  );
}

export function tagLabel(element) {
  const id = element.getAttribute("id");
  const classes = [...element.classList]
    .slice(0, 2)
    .map((name) => `.${name}`)
    .join("");
  return shorten(element.localName + (id ? `#${id}` : classes), 60);
}

/** A short mention for a sentence: `button "Save"`, or `div.backdrop`. */
export function mention(element) {
  const role = roleOf(element);
  const name = shorten(nameOf(element, role), 40);
  const kind = role === "generic" || !name ? tagLabel(element) : role;
  return name ? `${kind} "${name}"` : kind;
}

/** A selector that finds only this element. `>>>` steps into a shadow root. */
export function selectorOf(element) {
  const root = element.getRootNode();
  const prefix = root instanceof ShadowRoot ? `${selectorOf(root.host)} >>> ` : "";
  const isUnique = (selector) => root.querySelectorAll(selector).length === 1;
  const path = [];
  for (let at = element; at instanceof Element; at = at.parentElement) {
    const tag = CSS.escape(at.localName);
    const [id, testId, name] = ["id", "data-testid", "name"].map((key) => at.getAttribute(key));
    const handles = [
      id && `#${CSS.escape(id)}`,
      testId && `[data-testid=${JSON.stringify(testId)}]`,
      name && `${tag}[name=${JSON.stringify(name)}]`,
      at.classList.length && `${tag}.${CSS.escape(at.classList[0])}`,
      tag,
    ];
    const anchor = handles.find((handle) => handle && isUnique(handle));
    const twins = [...(at.parentNode?.children ?? [])].filter(
      (twin) => twin.localName === at.localName,
    );
    path.unshift(
      anchor ?? (twins.length > 1 ? `${tag}:nth-of-type(${twins.indexOf(at) + 1})` : tag),
    );
    if (anchor) break;
  }
  return prefix + path.join(" > ");
}
