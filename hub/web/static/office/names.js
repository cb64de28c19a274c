// Fits each name on a tag of two short lines. A name that is too long is cut so that it still differs from the others.

const LETTERS_BEFORE = 3;
// A longer text is not worth measuring.
const LONGEST_LINE = 32;
const segmenter = new Intl.Segmenter();

// For each name, the position of the first letter that tells it from the name most like it.
function firstDifferences(names) {
  const sorted = names.toSorted();
  const shared = (a, b = "") => {
    let length = 0;
    while (length < a.length && a[length] === b[length]) length++;
    return length;
  };
  const difference = (name, at) => Math.max(shared(name, sorted[at - 1]), shared(name, sorted[at + 1]));
  return new Map(sorted.map((name, at) => [name, difference(name, at)]));
}

// Where the second line starts. It breaks between words, unless that leaves out much that would have fitted.
function breakIn(name, starts, fits) {
  const wordStarts = starts.filter((at) => /[\s\-_/.:]/.test(name[at - 1] ?? ""));
  const earliest = starts.find((at) => fits(name.slice(at))) ?? starts.at(-1);
  const atAWord = wordStarts.find((at) => at >= earliest) ?? name.length;
  const keepsEnough = fits(name.slice(0, atAWord)) || 2 * (atAWord - earliest) <= name.length - earliest;
  return keepsEnough ? atAWord : earliest;
}

// The second line has the end of the name. The first has its start, unless that would hide the letter at `differsAt`.
function lines(name, fits, differsAt = 0) {
  if (fits(name)) return [name];
  const starts = [...segmenter.segment(name)].map(({ index }) => index);
  const last = breakIn(name, starts, fits);
  const firstLine = (start) => {
    const text = (stop) => `${start ? "…" : ""}${name.slice(start, stop)}${stop < last ? "…" : ""}`;
    const stop = starts.findLast((at) => start < at && at <= last && fits(text(at))) ?? start;
    return { stop, text: text(stop) };
  };
  const head = firstLine(0);
  const hidesTheDifference = head.stop <= differsAt && differsAt < last;
  const shortlyBefore = starts.findLast((at) => at <= differsAt - LETTERS_BEFORE) ?? 0;
  return [(hidesTheDifference ? firstLine(shortlyBefore) : head).text, name.slice(last)];
}

// Gives a map from each name to its lines. `font` is a CSS font, and `width` is in pixels.
/** @param {string[]} names @param {string} font @param {number} width @returns {Map<string, string[]>} */
export function nameTags(names, font, width) {
  const ruler = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
  ruler.font = font;
  const fits = (text) => text.length < LONGEST_LINE && ruler.measureText(text).width <= width;
  const tags = new Map(names.map((name) => [name, lines(name, fits)]));
  for (const alike of Map.groupBy(names, (name) => tags.get(name)?.join("\n")).values()) {
    if (alike.length === 1) continue;
    for (const [name, differsAt] of firstDifferences(alike)) tags.set(name, lines(name, fits, differsAt));
  }
  return tags;
}
