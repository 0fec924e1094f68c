// How well a phrase fits a name.

export const FIT = {
  exact: 100,
  respelt: 95,
  secondary: 88,
  unnamed: 86,
  partial: 50,
  scattered: 40,
  hinted: 30,
};

const LETTERS = {
  ß: "ss",
  ø: "o",
  ł: "l",
  đ: "d",
  æ: "ae",
  œ: "oe",
  ı: "i",
  "&": " and ",
  "×": "x",
  "✕": "x",
  "✖": "x",
};
const NEGATIONS = new Set(["don't", "dont", "not", "no", "never", "cancel", "without", "undo"]);
const ARTICLES = new Set(["the", "a", "an"]);
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

/** Lower case, without accents, curly quotes or typographic dashes. */
export function fold(text) {
  const lower = text.toLowerCase();
  if (/^[ -%'-~]*$/.test(lower)) return lower.replace(/ +/g, " ").trim();
  return lower
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]|\u00ad|\u200b|\ufe0f/g, "")
    .replace(/[‘’‚ʼ`]/g, "'")
    .replace(/[“”„«»]/g, '"')
    .replace(/[‐‑–—−]/g, "-")
    .replace(/[ßøłđæœı&×✕✖]/g, (letter) => LETTERS[letter])
    .replace(/\s+/g, " ")
    .trim();
}

const wordsOf = (folded) =>
  folded.match(/[\p{L}\p{N}\p{M}]+(?:['.,]\p{N}+|'\p{L}+|[+#]+)?/gu) ?? [];

export function phrase(text) {
  const folded = fold(text);
  const words = wordsOf(folded).filter(
    (word, at, all) => !ARTICLES.has(word) || at === all.length - 1 || (at === 0 && word === "a"),
  );
  return {
    folded,
    words,
    joined: words.join("").replaceAll("'", ""),
    first: words[0]?.replaceAll("'", ""),
  };
}

/** Whether text holds a phrase as whole words: "Saved" is not in "Unsaved", nor "1" in "1.5". */
export function hasPhrase(text, wanted, { unlessNegated = false } = {}) {
  const isWordy = (character) => /[\p{L}\p{N}]/u.test(character ?? "") && !UNSPACED.test(character);
  for (let at = text.indexOf(wanted); at >= 0 && wanted; at = text.indexOf(wanted, at + 1)) {
    const [before, after] = [
      text.slice(Math.max(0, at - 2), at),
      text.slice(at + wanted.length, at + wanted.length + 2),
    ];
    const runsOnLeft =
      (isWordy(wanted[0]) && isWordy(before.at(-1))) ||
      (/^\d/.test(wanted) && /\d[.,]$/.test(before));
    const runsOnRight =
      (isWordy(wanted.at(-1)) && isWordy(after[0])) ||
      (/\d$/.test(wanted) && /^[.,]\d/.test(after));
    const isNegated = unlessNegated && /(\bnot|n't) $/.test(text.slice(Math.max(0, at - 5), at));
    if (!runsOnLeft && !runsOnRight && !isNegated) return true;
  }
  return false;
}

export function fit(wanted, name) {
  if (wanted.folded === name.folded) return FIT.exact;
  if (!wanted.joined)
    return wanted.folded && name.folded.split(" ").includes(wanted.folded) ? FIT.partial : 0;
  if (!name.joined.includes(wanted.first)) return 0;
  if (wanted.joined === name.joined) return FIT.respelt;
  // "Inbox (3)", "Alerts 3+", "Name (optional)"
  const bare = name.folded.replace(/\s*\([^()]*\)\W*$|\s\d+\+$|^\d+\+\s/, "");
  if (bare !== name.folded && phrase(bare).joined === wanted.joined) return FIT.secondary;
  if (
    name.words.some((word) => NEGATIONS.has(word) && !wanted.words.includes(word)) &&
    name.words.length < 6
  )
    return 0;
  if (hasPhrase(name.words.join(" "), wanted.words.join(" "))) return FIT.partial;
  for (let index = 1; index < name.words.length; index++) {
    if (name.words[index - 1] + name.words[index] === wanted.joined) return FIT.partial; // "e-mail address"
  }
  if (wanted.words.length > 1 && name.words.includes(wanted.joined)) return FIT.partial;
  const isScattered = wanted.words.length > 1 && name.words.length <= wanted.words.length + 3;
  return isScattered && wanted.words.every((word) => name.words.includes(word)) ? FIT.scattered : 0;
}

/** The share of letter pairs that two phrases have in common, for "did you mean". */
export function likeness(a, b) {
  const pairs = ({ joined }) =>
    Array.from({ length: joined.length + 1 }, (_, at) => ` ${joined} `.slice(at, at + 2));
  const [ours, theirs] = [pairs(a), pairs(b)];
  const total = ours.length + theirs.length;
  const shared = ours.filter(
    (pair) => theirs.includes(pair) && theirs.splice(theirs.indexOf(pair), 1),
  );
  return (2 * shared.length) / total;
}
