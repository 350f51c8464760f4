// Keeps what the reader is reading, or about to click, where it is.

const ROW = ":is(li, tr, article)[id]";
const AIMING_MS = 3000;
const pointer = { x: -1, y: -1, movedAt: -Infinity, isDown: false };

for (const type of ["pointermove", "pointerdown", "pointerup", "pointercancel"]) {
  addEventListener(type, (event) => {
    if (!(event instanceof PointerEvent)) return;
    const isOnSheet = event.target instanceof Element && event.target.closest(".sheet") !== null;
    // A menu that opens on the press never reports the release.
    const isDown = isOnSheet && event.buttons === 1 && !(event.target instanceof HTMLSelectElement);
    Object.assign(pointer, { x: event.clientX, y: event.clientY, movedAt: performance.now(), isDown });
  }, true);
}
document.documentElement.addEventListener("pointerleave", stopAiming);

function stopAiming() {
  Object.assign(pointer, { movedAt: -Infinity, isDown: false });
}

function aimedAt() {
  const isAiming = performance.now() - pointer.movedAt < AIMING_MS;
  return isAiming ? document.elementFromPoint(pointer.x, pointer.y)?.closest(`.sheet ${ROW}`) : null;
}

/**
 * Whether an update had better wait: a click is under way, or it would move the row aimed at.
 * @param {Element} old
 * @param {Element} fresh
 */
function wouldDisturb(old, fresh) {
  if (pointer.isDown) return true;
  const row = aimedAt();
  if (!row) return false;
  const [before, after] = [old, fresh].map((page) => all(page, ROW, Element));
  return before.slice(0, before.indexOf(row) + 1).some(({ id }, n) => id !== after[n]?.id);
}

/** @param {Element} sheet */
function rowsInSight(sheet) {
  const { top, bottom } = sheet.getBoundingClientRect();
  return all(sheet, ROW, Element).filter((row) => {
    const box = row.getBoundingClientRect();
    return box.height && box.bottom > top && box.top < bottom;
  });
}

/**
 * Makes a change, then scrolls by as much as it has moved the row aimed at, or most of those in sight.
 * The browser's own scroll anchoring does not look into a table that scrolls sideways.
 * @param {() => void} change
 */
function keepingRowsInPlace(change) {
  const [sheet, aimed] = [document.querySelector(".sheet"), aimedAt()];
  const rows = aimed ? [aimed] : sheet?.scrollTop ? rowsInSight(sheet) : [];
  const tops = rows.map((row) => row.getBoundingClientRect().top);
  change();
  const moves = rows.flatMap((row, n) => (row.isConnected ? row.getBoundingClientRect().top - tops[n] : []));
  const median = moves.sort((a, b) => a - b).at(moves.length / 2);
  if (median) sheet?.scrollBy(0, median);
}
