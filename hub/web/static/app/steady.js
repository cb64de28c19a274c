// A button marked `data-steady` ignores presses for a moment after it has appeared or moved. Otherwise, when a card is
// removed, the next one slides under the pointer and gets a press that was meant for the removed one.

const STEADY_MS = 1000;
const PIXELS = 8;

let observed;

const steadyButtons = () => [...document.querySelectorAll("[data-steady]")];

function hold(button) {
  button.ariaDisabled = "true";
  clearTimeout(button.holding);
  button.holding = setTimeout(() => (button.ariaDisabled = null), STEADY_MS);
}

const hasMoved = (was, is) => Math.hypot(is.x - was.x, is.y - was.y) > PIXELS;

function placeInPage(button) {
  const { x, y } = button.getBoundingClientRect();
  return { x: x + scrollX, y: y + scrollY };
}

// Runs `change`, which redraws the page, and briefly disables the buttons that it added or moved.
/** @param {() => void} change */
export function steadily(change) {
  const before = new Map(steadyButtons().map((button) => [button, button.getBoundingClientRect()]));
  change();
  for (const button of steadyButtons()) {
    if (!before.has(button) || hasMoved(before.get(button), button.getBoundingClientRect())) hold(button);
    button.place = placeInPage(button);
  }
  const page = document.querySelector(".page");
  if (page && page !== observed) {
    observer.disconnect();
    observer.observe(page);
    observed = page;
  }
}

// The page also moves between redraws, as when an image arrives.
const observer = new ResizeObserver(() => {
  for (const button of steadyButtons()) {
    if (hasMoved(button.place, placeInPage(button))) hold(button);
    button.place = placeInPage(button);
  }
});

function swallow(event) {
  if (event.target.closest?.("[data-steady]")?.ariaDisabled !== "true") return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", swallow, { capture: true });
