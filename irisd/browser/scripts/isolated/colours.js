// The colour words that fit an element.

const HUES = [
  ["red", 340, 375],
  ["orange", 15, 45],
  ["yellow", 40, 70],
  ["green", 70, 170],
  ["teal", 160, 200],
  ["blue", 185, 255],
  ["purple", 255, 305],
  ["pink", 305, 345],
];
let painter;

/** Any CSS colour as `[red, green, blue, alpha]`, each to 1. */
export function rgba(colour) {
  painter ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  painter.clearRect(0, 0, 1, 1);
  painter.fillStyle = colour;
  painter.fillRect(0, 0, 1, 1);
  return [...painter.getImageData(0, 0, 1, 1).data].map((channel) => channel / 255);
}

function wordsFor([red, green, blue]) {
  const [high, low] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  const chroma = high - low;
  const light = (high + low) / 2;
  if (chroma < 0.13) return light < 0.22 ? ["black"] : light > 0.96 ? ["white"] : ["grey"];
  const sector =
    high === red
      ? (green - blue) / chroma
      : high === green
        ? 2 + (blue - red) / chroma
        : 4 + (red - green) / chroma;
  const hue = (sector * 60 + 360) % 360;
  const words = HUES.filter(([, from, to]) =>
    [hue, hue + 360].some((at) => at >= from && at < to),
  ).map(([word]) => word);
  if (words.includes("red") && light > 0.75) words.push("pink");
  return words.includes("orange") && light < 0.35 ? ["brown"] : words;
}

/** 2 if the element is filled with the colour, 1 if it has no fill and its text has it, else 0. */
export function colourFit(element, word) {
  const style = getComputedStyle(element);
  const gradientStop = /(?:rgba?|oklch|color)\([^)]*\)/.exec(style.backgroundImage)?.[0];
  const fill = rgba(gradientStop ?? style.backgroundColor);
  const words = fill[3] > 0.4 ? wordsFor(fill) : [];
  if (words.includes(word)) return 2;
  const ink = wordsFor(rgba(style.color));
  const isUnfilled = !words.length || (words[0] === "white" && ink[0] !== "black");
  return isUnfilled && ink.includes(word) ? 1 : 0;
}
