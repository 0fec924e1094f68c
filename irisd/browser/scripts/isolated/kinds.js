// What the nouns of a target mean on a page. The daemon's vocabulary maps words to these kinds.
import { isRow, twinsOf } from "./records.js";
import { isFieldRole, isToggleRole, roleOf } from "./roles.js";
import { isDialog } from "./sight.js";

const hasRole =
  (...roles) =>
  (element) =>
    roles.includes(roleOf(element));
const matches = (selector) => (element) => element.matches(selector);
const either =
  (...tests) =>
  (element) =>
    tests.some((test) => test(element));
// A class or id that is the word, or ends in it: "card" and "product-card", but not "card-body".
const styledAs = (words) => {
  const pattern = new RegExp(`(^|[\\s_-])(${words})($|\\s)`, "i");
  return (element) =>
    pattern.test(`${element.getAttribute("class") ?? ""} ${element.getAttribute("id") ?? ""}`);
};
const isTypedInto = (element) =>
  element.localName !== "select" &&
  (hasRole("textbox", "searchbox", "spinbutton")(element) ||
    element.matches("input[role=combobox]"));
export const opensList = either(
  hasRole("combobox", "listbox"),
  matches(
    "[aria-haspopup]:not([aria-haspopup=false]), [data-toggle=dropdown], [data-bs-toggle=dropdown]",
  ),
);
const isToggle = (element) => isToggleRole(roleOf(element));

/** `is` fits the noun; `passes` is what people call by it loosely. */
export const KINDS = {
  button: {
    is: either(
      hasRole("button"),
      (element) => element.localName === "a" && styledAs("btn|button")(element),
    ),
    passes: hasRole("link", "menuitem", "tab", "switch", "file", "radio", "combobox"),
    orClickable: true,
  },
  submit: { is: matches("[type=submit], form button:not([type])") },
  link: { is: hasRole("link"), passes: hasRole("button", "menuitem", "tab"), orClickable: true },
  tab: { is: hasRole("tab"), passes: hasRole("link", "button", "radio"), orClickable: true },
  field: {
    is: isTypedInto,
    passes: either((element) => isFieldRole(roleOf(element)), hasRole("file", "listbox"), isToggle),
  },
  textarea: { is: matches("textarea, [contenteditable]"), passes: isTypedInto },
  search: {
    is: either(
      hasRole("searchbox"),
      (element) => isTypedInto(element) && /search/i.test(element.cloneNode().outerHTML),
    ),
  },
  checkbox: { is: hasRole("checkbox", "menuitemcheckbox"), passes: hasRole("switch") },
  radio: { is: hasRole("radio", "menuitemradio") },
  switch: { is: hasRole("switch"), passes: hasRole("checkbox", "button"), orClickable: true },
  dropdown: {
    is: hasRole("combobox", "listbox"),
    passes: either(opensList, hasRole("button", "link")),
    orClickable: true,
  },
  option: {
    is: hasRole("option", "radio", "menuitem", "menuitemradio", "menuitemcheckbox"),
    passes: hasRole("checkbox", "switch", "link", "button", "tab", "treeitem"),
    orClickable: true,
  },
  slider: { is: hasRole("slider") },
  file: { is: hasRole("file") },
  icon: {
    is: hasRole("button", "link"),
    passes: either(hasRole("img"), matches("svg, i")),
    orClickable: true,
  },
  image: {
    is: either(hasRole("img"), matches("svg, canvas")),
    passes: (element) =>
      hasRole("link", "button")(element) && element.querySelector("img, svg") !== null,
  },
  heading: { is: hasRole("heading", "columnheader") },
  text: { is: () => true },
};

/** Things that hold other things, and so can be a scope. */
export const CONTAINERS = {
  row: either(matches("tr:has(> td), [role=row]:not(:has([role=columnheader]))")),
  item: either(matches("li, [role=listitem]"), styledAs("item")),
  card: either(styledAs("card|tile|product|plan"), matches("article")),
  section: either(
    matches(
      "section, fieldset, details, [role=region], [role=group], [role=radiogroup], [role=tabpanel]",
    ),
    styledAs("section|panel|card|column|col|group"),
  ),
  dialog: isDialog,
  form: hasRole("form", "search"),
  table: hasRole("table", "grid"),
  list: hasRole("list", "listbox"),
  menu: either(hasRole("menu", "menubar", "listbox"), styledAs("menu")),
  navigation: either(hasRole("navigation"), styledAs("navbar|nav")),
  sidebar: either(hasRole("complementary"), styledAs("\\w*sidebar|sidenav|drawer")),
  header: either(hasRole("banner"), matches("#header, .header"), styledAs("topbar|masthead")),
  footer: either(hasRole("contentinfo"), matches("#footer, .footer")),
  toolbar: either(hasRole("toolbar"), styledAs("toolbar")),
  main: hasRole("main"),
  message: either(
    hasRole("alert", "status"),
    styledAs("toast|alert|snackbar|message|error|notification|banner"),
  ),
  error: (element) =>
    element.textContent.trim() !== "" &&
    !styledAs("success|info")(element) &&
    either(hasRole("alert"), styledAs("errors?|danger|error-message|invalid-feedback"))(element) &&
    !element.matches("button, a"),
  spinner: either(
    hasRole("progressbar"),
    matches("[aria-busy=true]"),
    styledAs("spinner|loader|loading|spinner-border"),
  ),
};

/** Where the markup names no rows or cards, whatever repeats stands in for them. */
export const RECORD_KINDS = new Set(["row", "item", "card"]);
export const looksLikeRecord = (element) =>
  isRow(element) || (element.children.length > 1 && twinsOf(element).length > 0);

/** What each kind of action can be done to. Others are not considered at all. */
export const PURPOSES = {
  fill: either((element) => isFieldRole(roleOf(element)), matches("select")),
  check: either(isToggle, matches("[aria-pressed], [aria-checked]")),
  option: either(
    hasRole(
      "option",
      "menuitem",
      "menuitemradio",
      "menuitemcheckbox",
      "radio",
      "checkbox",
      "switch",
      "tab",
      "treeitem",
    ),
  ),
};
