// The styles that decide how an element is drawn. The daemon names them, in groups, and a group is
// read only where it shows: a colour where there is text, a gap where there are items.

// getComputedStyle gives these as laid out, where `auto` or 50% would pass for an edit.
const AS_LAID_OUT = /^(width|height|top|right|bottom|left|line-height|transform|grid-template-)/;
const SPACING = /^(margin|padding)-/;
const SIDES = ["top", "right", "bottom", "left"];
const LONGEST_VALUE = 300;
const REPLACED = /^(img|video|canvas|iframe|embed|object|svg)$/;
const CONTROL = /^(input|select|textarea|button|progress|meter)$/;

export function digest(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x1000193);
  return (hash >>> 0).toString(36);
}

/** A URL without what differs between servers or may be secret, yet still told from others. */
export function briefUrl(url) {
  if (url.startsWith("blob:")) return "blob:";
  if (url.startsWith("data:")) return `data:${digest(url)}`;
  const [path, query] = url.replace(/[?&](iris-fresh|t)=\d+/g, "").split("?");
  return path.slice(path.lastIndexOf("/") + 1) + (query ? `?${digest(query)}` : "");
}

function brief(value) {
  const plain = value.replace(/url\("((?:[^"\\]|\\.)*)"\)/g, (_, url) => `url(${briefUrl(url)})`);
  return plain.length > LONGEST_VALUE ? `${plain.slice(0, LONGEST_VALUE)}…${digest(plain)}` : plain;
}

/** `groups` is `{group: {property: the value that is left out}}`. */
export function looksReader(groups) {
  const tables = Object.fromEntries(
    Object.entries(groups).map(([group, usual]) => [
      group,
      Object.entries(usual).map(([name, value]) => ({
        name,
        usual: value,
        isLaidOut: AS_LAID_OUT.test(name),
        isSpacing: SPACING.test(name),
      })),
    ]),
  );

  /** `element` is null for a pseudo-element, which has only the laid-out values. */
  return function read(element, style, parent, hasText) {
    const looks = {};
    const map = element?.computedStyleMap();
    const take = (group) => {
      for (const { name, usual, isLaidOut, isSpacing } of tables[group]) {
        let value = map && isLaidOut ? String(map.get(name)) : style.getPropertyValue(name);
        if (map && isSpacing && value !== "0px") value = String(map.get(name));
        if (value !== usual && value) looks[name] = value.length > 30 ? brief(value) : value;
      }
    };
    take("always");
    const { display } = looks;
    const tag = element?.localName ?? "";
    const isReplaced = REPLACED.test(tag);
    const isControl = CONTROL.test(tag);
    const isBox = display !== "inline" || isReplaced;
    const isContainer = /flex|grid/.test(display);
    const isItem = /flex|grid/.test(parent.display);
    if (style.margin !== "0px") take("margin");
    if (style.padding !== "0px") take("padding");
    if (style.borderWidth !== "0px") {
      for (const side of SIDES) {
        if (style.getPropertyValue(`border-${side}-width`) !== "0px") take(`border-${side}`);
      }
    }
    if (isBox) take("box");
    if (looks.position) take("positioned");
    if (looks.position || isItem) take("stacked");
    if (display.startsWith("inline") || display === "table-cell") take("inline");
    if (isContainer) take("container");
    if (display.includes("grid")) take("grid");
    if (isItem) take("item");
    if (/grid/.test(parent.display)) take("gridItem");
    if (display.endsWith("table")) take("table");
    if (display === "list-item") take("list");
    if (looks["background-image"]) take("background");
    if (style.outlineStyle !== "none") take("outline");
    if (isReplaced) take("replaced");
    if (tag === "svg") take("svg");
    if (isControl) take("control");
    if (hasText || isControl) take("text");
    if (style.textDecorationLine !== "none") take("decoration");
    const isPainted = Object.keys(looks).some((name) => /^(background|border-|box-sh)/.test(name));
    if (isPainted || isReplaced || looks["overflow-x"]) take("corners");
    return looks;
  };
}
