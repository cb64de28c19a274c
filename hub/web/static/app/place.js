// Where the reader had scrolled to, so that Back and a reload return there.

// Markdown and images arrive after the page, and until they have, it may be too short to scroll that far.
const SETTLING_MS = 2000;

const sideways = () => document.querySelector("[data-scrolls]");
let settling;

export const place = () => ({ y: scrollY, x: sideways()?.scrollLeft });

/** @param {Remembered["place"]} place */
export function returnTo({ x = 0, y = 0 } = {}) {
  settling?.abort();
  sideways()?.scrollTo(x, 0);
  scrollTo(0, y);
  if (!y) return;
  settling = new AbortController();
  const signal = AbortSignal.any([settling.signal, AbortSignal.timeout(SETTLING_MS)]);
  const observer = new ResizeObserver(() => scrollTo(0, y));
  observer.observe(document.body);
  signal.addEventListener("abort", () => observer.disconnect());
  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => settling.abort(), { signal });
}
