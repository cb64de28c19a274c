import { h } from "./dom.js";

const WORD = /[\p{L}\p{N}\p{M}]+/gu;
const ENDING = /(?<=[a-z]{4})(?:ing|ed|es|s)$/i;
// These scripts put no spaces between words, so a match may begin anywhere.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

// A text with the words of a search marked. The hub does not say what matched, so rarer word forms are missed.
/** @param {string} text @param {string} q @returns {Child[]} */
export function marked(text, q) {
  const words = (q.match(WORD) ?? []).map((word) => word.replace(ENDING, "")).sort((a, b) => b.length - a.length);
  if (!words.length) return [text];
  const patterns = words.map((word) => (UNSPACED.test(word) ? word : `(?<![\\p{L}\\p{N}])${word}\\p{sc=Latin}*`));
  const parts = text.split(new RegExp(`(${patterns.join("|")})`, "iu"));
  return parts.map((part, at) => (at % 2 ? h("mark", part) : part));
}
