// Combines two edits of one text, and drops nothing that either side wrote.

// Describes `side` as one replacement: the lines of `base` from `start` up to `end` became `lines`.
function edit(base, side) {
  const most = Math.min(base.length, side.length);
  let [start, kept] = [0, 0];
  while (start < most && base[start] === side[start]) start++;
  while (start + kept < most && base.at(-1 - kept) === side.at(-1 - kept)) kept++;
  return { start, end: base.length - kept, lines: side.slice(start, side.length - kept) };
}

// Gives {text, overlaps}. Where the edits overlap, the text has both versions between marks.
/** @param {string} baseText @param {string} yourText @param {string} theirText */
export function merge(baseText, yourText, theirText) {
  if (yourText === baseText) return { text: theirText };
  if (theirText === baseText || theirText === yourText) return { text: yourText };
  const [base, yours, theirs] = [baseText, yourText, theirText].map((text) => text.split("\n"));
  const edits = [edit(base, theirs), edit(base, yours)];
  const [first, second] = edits.sort((a, b) => a.start - b.start || a.end - b.end);
  const between = (start, end) => base.slice(start, end);
  if (first.end <= second.start) {
    const parts = [between(0, first.start), first.lines, between(first.end, second.start), second.lines];
    return { text: [...parts, between(second.end)].flat().join("\n") };
  }
  const { start, end, lines } = edit(yours, theirs);
  const both = ["<<<<<<< yours", yours.slice(start, end), "=======", lines, ">>>>>>> theirs"];
  return { text: [yours.slice(0, start), ...both, yours.slice(end)].flat().join("\n"), overlaps: true };
}
