// The text on show, as lines: each run of inline content within a block.
import { buttonCaption } from "./names.js";
import { walk } from "./sight.js";
import { closest, squeeze } from "./tree.js";

const LIVE = "[role=alert], [role=status], [role=alertdialog], [aria-live]:not([aria-live=off])";
const MESSAGE_CLASS =
  /(^|[\s_-])(toast|snackbar|alert|flash|notice|error|invalid-feedback)($|[\s_-])/i;

const isMessageBox = (element) =>
  element !== document.body &&
  (element.matches(LIVE) || MESSAGE_CLASS.test(element.getAttribute("class") ?? ""));

export const messageBoxOf = (node) => closest(node, isMessageBox);

/**
 * Lines of `{text, hosts}`, where `hosts` is the block and then the inline elements in it.
 * `onElement(element, sight)` sees each rendered element, and may return false to skip it.
 */
export function readLines(root, { onElement, unrendered, withFaded = false } = {}) {
  const lines = [];
  const blocks = [];
  let text = "";
  let hosts = [];
  function endLine() {
    const line = text && squeeze(text);
    if (line) lines.push({ text: line, hosts: [blocks.at(-1) ?? root, ...hosts] });
    text = "";
    hosts = [];
  }
  walk(root, {
    unrendered,
    enter(element, sight) {
      if (onElement?.(element, sight) === false) return false;
      if (sight.isInline && element.localName !== "br") {
        hosts.push(element);
        return true;
      }
      endLine();
      blocks.push(element);
      if (element.localName === "input" && sight.shown) text = buttonCaption(element);
      return true;
    },
    text(node, sight) {
      if (withFaded || !sight.faded) text += node.data;
    },
    leave(element) {
      if (blocks.at(-1) !== element) return;
      endLine();
      blocks.pop();
    },
  });
  endLine();
  return lines;
}
