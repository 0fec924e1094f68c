// Roles and states of elements.
import { clickListeners } from "./bridge.js";
import { closest, parentOf, shorten, squeeze } from "./tree.js";

const TAG_ROLES = {
  article: "article",
  aside: "complementary",
  button: "button",
  canvas: "canvas",
  dialog: "dialog",
  fieldset: "group",
  footer: "contentinfo",
  form: "form",
  frame: "iframe",
  h1: "heading",
  h2: "heading",
  h3: "heading",
  h4: "heading",
  h5: "heading",
  h6: "heading",
  header: "banner",
  iframe: "iframe",
  img: "img",
  li: "listitem",
  main: "main",
  meter: "meter",
  nav: "navigation",
  ol: "list",
  option: "option",
  output: "status",
  p: "paragraph",
  progress: "progressbar",
  search: "search",
  section: "region",
  summary: "button",
  table: "table",
  td: "cell",
  textarea: "textbox",
  th: "columnheader",
  tr: "row",
  ul: "list",
  video: "video",
  audio: "audio",
};
const INPUT_ROLES = {
  button: "button",
  checkbox: "checkbox",
  file: "file",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};
const TOGGLE_ROLES = new Set(["checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"]);
const FIELD_ROLES = new Set(["textbox", "searchbox", "spinbutton", "combobox", "slider"]);
const CONTROL_ROLES = new Set([
  ...TOGGLE_ROLES,
  ...FIELD_ROLES,
  "button",
  "link",
  "file",
  "listbox",
  "option",
  "menuitem",
  "tab",
  "treeitem",
]);
const everPasswords = new WeakSet();

export const isToggleRole = (role) => TOGGLE_ROLES.has(role);
export const isFieldRole = (role) => FIELD_ROLES.has(role);
export const isControlRole = (role) => CONTROL_ROLES.has(role);
export const isNativeField = (element) => element.matches("input, select, textarea");

export function roleOf(element) {
  const explicit = element.getAttribute("role")?.trim().split(/\s+/)[0];
  if (explicit && !/^(presentation$|none$|doc-)/.test(explicit)) return explicit;
  const tag = element.localName;
  if (tag === "input") return INPUT_ROLES[element.type] ?? "textbox";
  if (tag === "select") return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (tag === "a" || tag === "area") return element.hasAttribute("href") ? "link" : "generic";
  const editable = element.getAttribute("contenteditable");
  if (editable !== null && editable !== "false") return "textbox";
  return TAG_ROLES[tag] ?? "generic";
}

const listens = (element) => clickListeners.has(element) || element.hasAttribute("onclick");

// A listener on a list is there for its items.
function holdsItems(element) {
  const first = [0, 1, 2].map((index) => element.children[index]);
  const isRun = first.every(
    (at) => at && at.localName === first[0].localName && at.className === first[0].className,
  );
  return isRun || element.matches("ul, ol, table, tbody");
}

/** Whether an element with no control's role is made to be clicked all the same. */
export function actsOnClick(element, style) {
  if (element === document.body || element === document.documentElement) return false;
  if (listens(element)) return !holdsItems(element);
  const parent = parentOf(element);
  const list = parent?.localName === "tbody" && !listens(parent) ? parentOf(parent) : parent;
  if (
    list &&
    list !== document.body &&
    listens(list) &&
    holdsItems(list) &&
    element.localName !== "tbody"
  )
    return true;
  if (element.getAttribute("draggable") === "true") return true;
  if (style.cursor !== "pointer") return false;
  return getComputedStyle(parentOf(element)).cursor !== "pointer";
}

export const isDisabled = (element) =>
  closest(element, (at) => at.matches("[aria-disabled=true], button:disabled")) !== null ||
  element.matches(":disabled");

export const isReadOnly = (element) =>
  (element.readOnly === true && !element.matches("[type=checkbox], [type=radio]")) ||
  element.getAttribute("aria-readonly") === "true";

/** True, false, "mixed", or null for something that is not ticked or unticked. */
export function checkedState(element) {
  if (element.matches("input[type=checkbox], input[type=radio]")) {
    return element.indeterminate ? "mixed" : element.checked;
  }
  const aria = element.getAttribute("aria-checked") ?? element.getAttribute("aria-pressed");
  if (aria === null) return isToggleRole(roleOf(element)) ? false : null;
  return aria === "mixed" ? aria : aria === "true";
}

/** A password stays one after the page's "show password" button makes it a text field. */
export function isPassword(element) {
  if (element.localName !== "input") return false;
  if (element.type === "password" || /-password/.test(element.autocomplete))
    everPasswords.add(element);
  return everPasswords.has(element);
}

export function valueOf(element) {
  if (element.localName === "select") {
    return [...element.selectedOptions].map((option) => squeeze(option.label)).join(", ");
  }
  if (element.type === "file") return [...element.files].map((file) => file.name).join(", ");
  if (isNativeField(element)) return element.value;
  const aria = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow");
  return (
    aria ?? (element.innerText ?? element.textContent).replace(/\n$/, "").replaceAll("\u00a0", " ")
  );
}

export function shownValue(element, most) {
  const value = valueOf(element);
  return isPassword(element) && value ? "••••" : shorten(squeeze(value), most);
}
