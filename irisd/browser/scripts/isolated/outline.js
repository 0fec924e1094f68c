// The page as a list of entries, which the daemon folds and fits into a snapshot.
import { iconWords, labelOf, nameOf, placeholderOf, tagLabel } from "./names.js";
import { isRow, shapeOf } from "./records.js";
import { held, remember } from "./refs.js";
import {
  actsOnClick,
  checkedState,
  isControlRole,
  isDisabled,
  isFieldRole,
  isReadOnly,
  roleOf,
  shownValue,
} from "./roles.js";
import {
  hasArea,
  intersect,
  isDialog,
  isShown,
  modalAmong,
  takesRoom,
  viewportBox,
  walk,
} from "./sight.js";
import { isStyledInput } from "./survey.js";
import {
  allElements,
  contains,
  focusedElement,
  labelsOf,
  parentOf,
  shorten,
  squeeze,
} from "./tree.js";

const GROUPS = new Set([
  "banner",
  "navigation",
  "main",
  "complementary",
  "contentinfo",
  "form",
  "search",
  "dialog",
  "alertdialog",
  "table",
  "grid",
  "menu",
  "menubar",
  "tablist",
  "radiogroup",
  "alert",
  "toolbar",
  "tree",
]);
const GROUPS_IF_NAMED = new Set(["region", "group", "list", "tabpanel", "article"]);
const MEDIA = new Set(["img", "canvas", "video", "audio", "progressbar", "meter"]);
const NESTED_CONTROLS =
  "a[href], button, input, select, textarea, [role=button], [role=option], [role=treeitem], [onclick]";
const SHORTEST_LIST = 8;

const quoted = (text, most) => `"${shorten(text, most)}"`;

function controlLine(element, role, name, sight) {
  const type =
    element.localName === "input" && role === "textbox" && element.type !== "text"
      ? element.type
      : null;
  const parts = [role === "generic" || !isControlRole(role) ? "clickable" : role];
  if (name) parts.push(quoted(name, 100));
  const [icon] = /\p{L}/u.test(name) ? [] : iconWords(element);
  if (icon) parts.push(`(${icon} icon)`);
  else if (!name) parts.push(tagLabel(element).replace(new RegExp(`^${role}(?=.)`), ""));
  const hasValue = isFieldRole(role) || role === "file" || element.localName === "select";
  const value = hasValue && shownValue(element, 100);
  if (value && value !== name) parts.push(`= "${value}"`);
  const checked = checkedState(element);
  const placeholder = placeholderOf(element);
  const states = [
    type,
    checked === "mixed"
      ? "mixed"
      : checked && (element.hasAttribute("aria-pressed") ? "pressed" : "checked"),
    element.getAttribute("aria-selected") === "true" && "selected",
    element.matches("[aria-current]:not([aria-current=false])") && "current",
    element.matches("[aria-expanded=true], details[open] > summary") && "expanded",
    element.matches("[aria-expanded=false], details:not([open]) > summary") && "collapsed",
    isDisabled(element) && "disabled",
    isReadOnly(element) && "readonly",
    element.matches(":required, [aria-required=true]") && "required",
    element.matches(":user-invalid, [aria-invalid=true]") && "invalid",
    element === focusedElement() && "focused",
    role === "file" && !sight?.shown && "hidden",
    !value && placeholder && placeholder !== name && `placeholder ${quoted(placeholder, 40)}`,
  ].filter(Boolean);
  if (states.length) parts.push(`[${states.join(", ")}]`);
  if (element.localName === "select") {
    const labels = [...element.options].map((option) => shorten(squeeze(option.label), 30));
    parts.push(
      `options: ${labels.slice(0, 8).join(" | ")}${labels.length > 8 ? ` | … ${labels.length - 8} more` : ""}`,
    );
  }
  return parts.join(" ");
}

/**
 * Entries are `[depth, kind, text, number, inView, list, item]`. The kind is c(ontrol), l(ink),
 * h(eading), t(ext), r(ow), g(roup) or f(rame). `list` and `item` number the run of like
 * siblings that an entry is in.
 */
class Outline {
  entries = [];
  #depth = 0;
  #open = []; // the elements that we are in, each with what to undo on leaving it
  #line = null;
  #item = [0, 0];
  #lists = new Map();
  #items = 0;
  #view = viewportBox();
  #muted = 0;
  #wordCounts = new Map();

  constructor({ frameNumbers, skip, withControls }) {
    Object.assign(this, { frameNumbers, skip, withControls });
  }

  #add(kind, text, element, number = 0) {
    const box = element.getBoundingClientRect();
    const entry = [
      this.#depth,
      kind,
      text,
      number,
      hasArea(intersect(box, this.#view)) ? 1 : 0,
      ...this.#item,
    ];
    this.entries.push(entry);
    return entry;
  }

  #addControl(element, role, sight, anchor = element) {
    if (!this.withControls) return;
    const name = nameOf(element, role);
    const number = remember(element, role, name, this.#wordCounts);
    this.#add(role === "link" ? "l" : "c", controlLine(element, role, name, sight), anchor, number);
  }

  #endLine() {
    const line = this.#line;
    if (line?.isRow) line.text += line.cell ? "" : " ";
    if (!line || line.isRow) return;
    // Text that is nothing but its links is already there as those links.
    line.entry[2] =
      /[\p{L}\p{N}\p{Sc}]/u.test(line.unlinked) || !line.hasLinks ? squeeze(line.text) : "";
    this.#line = null;
  }

  #placeInList(element) {
    const parent = element.parentElement;
    // Not childElementCount, which walks all the children each time.
    if (!parent?.children[SHORTEST_LIST - 1] || element.matches("td, th, p, br, h1, h2, h3, h4"))
      return;
    if (!this.#lists.has(parent)) {
      this.#lists.set(parent, {
        id: this.#lists.size + 1,
        shapes: Object.groupBy(parent.children, shapeOf),
      });
    }
    const { id, shapes } = this.#lists.get(parent);
    const isRepeated = isRow(element) || shapes[shapeOf(element)].length >= SHORTEST_LIST;
    if (isRepeated && element.textContent.length < 1000) this.#item = [id, ++this.#items];
  }

  enter(element, sight) {
    if (element === this.skip || (sight.inert && !element.querySelector(":modal"))) return false;
    const role = roleOf(element);
    const state = { depth: this.#depth, item: this.#item, view: this.#view, muted: this.#muted };
    const isBlock = !sight.isInline || element.localName === "br";
    if (isBlock) this.#endLine();
    if (isBlock) this.#placeInList(element);
    this.#open.push(Object.assign(state, { element, isBlock }));
    if (
      isBlock &&
      /auto|scroll/.test(sight.style.overflow) &&
      element !== document.body &&
      element !== document.documentElement
    ) {
      this.#view = intersect(this.#view, element.getBoundingClientRect());
    }
    if (sight.shown) this.#describe(element, role, sight, state);
    else if (isControlRole(role) && isStyledInput(element))
      this.#addControl(element, role, sight, labelsOf(element)[0] ?? parentOf(element));
    return true;
  }

  unrendered(element) {
    if (element && isStyledInput(element))
      this.#addControl(element, roleOf(element), null, parentOf(element));
  }

  #describe(element, role, sight, state) {
    const holdsControls = () => element.querySelector(NESTED_CONTROLS) !== null;
    const isClickable =
      !isControlRole(role) && !element.control && !this.#muted && actsOnClick(element, sight.style);
    if (
      isControlRole(role) ||
      (isClickable && (!holdsControls() || sight.style.cursor === "pointer"))
    ) {
      if (!takesRoom(element) && !isStyledInput(element)) return;
      const isInProse = role === "link" && sight.isInline;
      if (isInProse) this.#startLine().hasLinks = state.isLink = true;

      this.#addControl(element, role, sight);
      if (role === "listbox" || role === "treeitem") this.#depth++;
      // A card's name may be cut short or leave its text out, and then the text is given as well.
      const isTold = isControlRole(role)
        ? element.textContent.length < 300
        : nameOf(element, role).length > 0 && squeeze(element.textContent).length < 100;
      if (!isInProse && role !== "listbox" && (isTold || isFieldRole(role))) this.#muted++;
    } else if (this.#muted) {
      return;
    } else if (element.localName === "label" && element.control && this.withControls) {
      if (isShown(element.control) || isStyledInput(element.control)) this.#muted++;
    } else if (role === "iframe") {
      this.#add(
        "f",
        `iframe ${quoted(labelOf(element) || element.title || element.name || element.src, 80)}`,
        element,
        this.frameNumbers.get(element) ?? 0,
      );
    } else if (
      role === "row" &&
      !element.querySelector("table") &&
      element.textContent.length < 1000
    ) {
      this.#endLine();
      this.#line = state.row = {
        entry: this.#add("r", "", element),
        text: "",
        unlinked: "",
        isRow: true,
      };
      this.#depth++;
    } else if (this.#line?.isRow) {
      if (/cell|header/.test(role)) this.#line.text += " | ";
    } else if (role === "heading") {
      const level = Number(element.getAttribute("aria-level") ?? element.localName[1]) || 2;
      this.#line = state.row = {
        entry: this.#add("h", "", element),
        text: `${"#".repeat(Math.min(level, 6))} `,
        unlinked: "",
        isRow: true,
      };
    } else if (MEDIA.has(role)) {
      const name = labelOf(element) || element.getAttribute("title");
      const value = element.getAttribute("aria-valuenow") ?? element.getAttribute("value");
      if (name || role !== "img")
        this.#add(
          "t",
          [role, name && quoted(name, 80), value && `= ${value}`].filter(Boolean).join(" "),
          element,
        );
    } else if (
      GROUPS.has(role) ||
      isDialog(element) ||
      (GROUPS_IF_NAMED.has(role) && labelOf(element))
    ) {
      const name = labelOf(element);
      this.#add(
        "g",
        `${isDialog(element) ? "dialog" : role}${name ? ` ${quoted(name, 80)}` : ""}`,
        element,
      );
      this.#depth++;
    }
  }

  #startLine() {
    const block = this.#open.findLast((state) => state.isBlock)?.element ?? this.#open[0].element;
    return (this.#line ??= { entry: this.#add("t", "", block), text: "", unlinked: "" });
  }

  text(node, sight) {
    if (this.#muted || sight.faded || (!this.#line && !node.data.trim())) return;
    const line = this.#startLine();
    line.text +=
      sight.isInline && sight.style.textDecorationLine === "line-through"
        ? `~~${node.data}~~`
        : node.data;
    if (!this.#open.some((state) => state.isLink)) line.unlinked += node.data;
  }

  leave() {
    const state = this.#open.at(-1);
    if (state.row) {
      const text = squeeze(state.row.text).replace(/^\|\s*|(\s*\|)+$/g, "");
      state.row.entry[2] = /^#+$/.test(text)
        ? ""
        : text || (state.row.entry[1] === "r" ? "row" : "");
      this.#line = null;
    } else if (state.isBlock || this.#open.length === 1) {
      this.#endLine();
    }
    this.#open.pop();
    [this.#depth, this.#item, this.#view, this.#muted] = [
      state.depth,
      state.item,
      state.view,
      state.muted,
    ];
  }
}

function entriesOf(root, options) {
  const outline = new Outline(options);
  walk(root, outline);
  return outline.entries
    .filter((entry) => /[^\s|•·»›]/.test(entry[2]))
    .map((entry) => entry.with(2, shorten(entry[2], 5000)));
}

/** `{modal, page}`: the entries of an open modal, and of the rest. */
export function outline({ within }, frameNumbers) {
  const options = { frameNumbers, withControls: true };
  if (within) return { modal: [], page: entriesOf(held(within), options) };
  const modal = modalAmong(
    allElements().filter((element) => isDialog(element) && isShown(element)),
  );
  // showModal() makes the rest of the page inert.
  const withControls = !modal?.matches(":modal");
  const page = entriesOf(document.documentElement, { ...options, skip: modal, withControls });
  return {
    modal: modal && contains(document.documentElement, modal) ? entriesOf(modal, options) : [],
    page,
  };
}
