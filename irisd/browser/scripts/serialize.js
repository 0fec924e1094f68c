// Turns the value of `iris js` into JSON in the page's own world. A function is called first.
(async function serialize() {
  "use strict";
  const MOST_VALUES = 20000;
  let count = 0;
  function plain(value, parents) {
    if (typeof value === "string") return value.toWellFormed();
    if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
    if (value === null || value === undefined) return null;
    if (typeof value === "boolean") return value;
    if (typeof value === "function") return `[function ${value.name}]`;
    if (typeof value !== "object" || value instanceof Error || value instanceof RegExp)
      return String(value);
    if (parents.includes(value)) return "[circular]";
    if (++count > MOST_VALUES || parents.length > 20) return "…";
    if (value.window === value) return "[Window]";
    if (value instanceof Element) {
      const html = value.outerHTML;
      return html.length > 300 ? `${html.slice(0, 299).toWellFormed()}…` : html;
    }
    if (value instanceof Node) return value.textContent ?? `[${value.nodeName}]`;
    const inner = (item) => plain(item, [...parents, value]);
    if (typeof value.toJSON === "function" && !Array.isArray(value)) return inner(value.toJSON());
    const isList = Symbol.iterator in value && !(value instanceof Map);
    const entries = [];
    for (const entry of isList || value instanceof Map ? value : Object.entries(value)) {
      if (entries.push(isList ? inner(entry) : [String(entry[0]), inner(entry[1])]) > MOST_VALUES)
        break;
    }
    return isList ? entries : Object.fromEntries(entries);
  }
  return plain(await (typeof this === "function" ? this() : this), []);
});
