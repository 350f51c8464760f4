// Says what an action did. It lies outside the page, so it outlasts the item that was acted on.

const outcomeBox = one(document, "#outcome", HTMLElement);
const outcomeText = one(outcomeBox, "[role=status]", HTMLElement);
const BRIEF_OUTCOME_MS = 8000;
let outcomeTimer = 0;

/** @param {string} html */
function showOutcome(html) {
  clearTimeout(outcomeTimer);
  outcomeText.innerHTML = html;
  // One with links or warnings stays until it is dismissed.
  if (outcomeText.children.length > 1) return;
  outcomeTimer = setTimeout(() => outcomeBox.matches(":hover, :focus-within") || dismissOutcome(), BRIEF_OUTCOME_MS);
}

function dismissOutcome() {
  if (outcomeBox.matches(":focus-within")) focusPage();
  outcomeText.replaceChildren();
}

one(outcomeBox, "button", HTMLElement).addEventListener("click", dismissOutcome);
document.addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape" && target instanceof Element && !target.closest("dialog, form")) dismissOutcome();
});
