// Fetches the page that the address names, and draws it or brings it up to date.

const main = one(document, "main", HTMLElement);
/** @type {Map<Element, View>} By root. */
const views = new Map();
const shown = { identity: "", name: "", version: "", expires: Infinity, isBehind: false };
const VISITED = "visited";
let lastLoad = 0;
/** @type {Promise<void> | null} */
let loading = null;
/** @type {Element | null} An update that waits until it would not disturb. */
let postponed = null;
/** @type {Map<string, number>} By page, how far down the reader was, for the Back button. */
const placesLeft = new Map();

/** The address, without the part that a session's view keeps for itself. */
function pageIdentity() {
  const address = new URL(`/page${route()}`, location.origin);
  const hasViews = section() !== pageName();
  const path = hasViews ? address.pathname.split("/").slice(0, 4).join("/") : address.pathname;
  const query = [...address.searchParams].filter(([name]) => !hasViews || ["id", "at"].includes(name));
  return JSON.stringify([chosenProject() || defaultProject, path, query]);
}

function focusPage() {
  const first = all(main, ".view .stage, [data-first]", HTMLElement).at(0) ?? all(main, ".sheet", HTMLElement).at(0);
  if (first && !first.matches(`${FOCUSABLE}, [tabindex]`)) first.tabIndex = -1;
  first?.focus(QUIETLY);
}

/**
 * @param {HTMLElement} root
 * @param {number} index
 */
function watchView(root, index) {
  const address = pageName() === "session" ? new Address(3) : new Address(null, index ? String(index + 1) : "");
  const view = new LiveView(root, address);
  views.set(root, view);
  root.addEventListener("renewed", (event) => event instanceof CustomEvent && view.update(event.detail));
}

function watchViews() {
  for (const [root, view] of views) {
    if (root.isConnected) continue;
    view.close();
    views.delete(root);
  }
  all(main, ".view", HTMLElement).forEach((root, index) => views.has(root) || watchView(root, index));
}

/**
 * @param {Element} fresh
 * @param {boolean} isUpdate
 */
function place(fresh, isUpdate) {
  if (!isUpdate) placesLeft.set(shown.identity, main.querySelector(".sheet")?.scrollTop ?? 0);
  if (isUpdate) keepingRowsInPlace(() => patch(main, fresh));
  else if (shown.name === pageName() && !views.size) patch(main, fresh, false);
  else main.replaceChildren(...fresh.childNodes);
  watchViews();
  if (!isUpdate) arrive();
  document.title = `${main.querySelector("h1")?.textContent ?? "Dashboard"} · thoughtlog`;
  main.dispatchEvent(new CustomEvent("placed", { detail: { isUpdate } }));
}

/** Sets the focus and the scroll position on a page that the reader has asked for. */
function arrive() {
  const [focused, sheet, chosen] = [document.activeElement, main.querySelector(".sheet"), main.querySelector(".is-chosen")];
  if (!main.contains(focused) && focused !== projectMenu) focusPage();
  const left = history.state === VISITED ? placesLeft.get(pageIdentity()) : undefined;
  history.replaceState(VISITED, "");
  if (left !== undefined) sheet?.scrollTo(0, left);
  else if (chosen) chosen.scrollIntoView({ block: "nearest" });
  else if (!focused?.closest(ROW)) sheet?.scrollTo(0, 0); // closing a row is no reason to leave it
}

/** Takes the place of any load that is under way. */
function load() {
  const own = fetchPage().finally(() => loading === own && (loading = null));
  return (loading = own);
}

async function fetchPage() {
  const [identity, number] = [pageIdentity(), ++lastLoad];
  const address = new URL(`/page${route()}`, location.origin);
  if (identity === shown.identity) address.searchParams.set("have", shown.version);
  [shown.isBehind, postponed] = [true, null];
  const response = await request(address.href);
  const text = await response.text();
  if (number !== lastLoad || identity !== pageIdentity()) return;
  const isUpdate = identity === shown.identity;
  // A store that is away for a moment must not take the page, and what was typed in it, along.
  if (!response.ok && isUpdate) throw new Error(text);
  if (response.status !== 204) {
    const fresh = parsed(response.ok ? text : '<div class="sheet"><p class="empty"></p></div>');
    if (!response.ok) one(fresh, "p", Element).textContent = text;
    if (isUpdate && wouldDisturb(main, fresh)) return void (postponed = fresh);
    place(fresh, isUpdate);
    Object.assign(shown, { identity, name: pageName(), version: response.headers.get("X-Version") ?? "" });
  }
  shown.expires = Date.now() + Number(response.headers.get("X-Expires-In") ?? Infinity);
  shown.isBehind = !response.ok;
}

/** Shows what the reader has just done, at once. If that fails, the next poll tries again. */
async function refresh() {
  stopAiming();
  shown.version = "";
  load();
  while (loading) await loading.catch(() => {});
}
