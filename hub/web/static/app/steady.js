// A button marked `data-steady` takes no press for a moment after it has appeared or moved. Otherwise, when a card leaves,
// the next one slides under the pointer and takes a press that was meant for the one before.

const STEADY_MS = 1000;
const PIXELS = 8;

const steadyButtons = () => [...document.querySelectorAll("[data-steady]")];

function hold(button) {
  button.ariaDisabled = "true";
  clearTimeout(button.holding);
  button.holding = setTimeout(() => (button.ariaDisabled = null), STEADY_MS);
}

// Runs something that changes the page.
export function steadily(change) {
  const before = new Map(steadyButtons().map((button) => [button, button.getBoundingClientRect()]));
  change();
  for (const button of steadyButtons()) {
    const [was, is] = [before.get(button), button.getBoundingClientRect()];
    if (!was || Math.hypot(is.x - was.x, is.y - was.y) > PIXELS) hold(button);
  }
}

function swallow(event) {
  if (event.target.closest?.("[data-steady]")?.ariaDisabled !== "true") return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", swallow, { capture: true });
