// Fetches the page that the address names, and draws it or brings it up to date.

const main = one(document, "main", HTMLElement);
/** @type {Map<Element, View>} By root. */
const views = new Map();
const shown = { identity: "", name: "", version: "", expires: Infinity, isBehind: false };
let lastLoad = 0;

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
  if (isUpdate) keepingAim(() => patch(main, fresh));
  else if (shown.name === pageName() && !views.size) patch(main, fresh, false);
  else main.replaceChildren(...fresh.childNodes);
  watchViews();
  if (!isUpdate) {
    if (!main.contains(document.activeElement) && document.activeElement?.id !== "project") focusPage();
    const chosen = main.querySelector(".is-chosen");
    if (chosen) chosen.scrollIntoView({ block: "nearest" });
    else main.querySelector(".sheet")?.scrollTo(0, 0);
  }
  document.title = `${main.querySelector("h1")?.textContent ?? "Dashboard"} · thoughtlog`;
  main.dispatchEvent(new CustomEvent("placed", { detail: { isUpdate } }));
}

async function load() {
  const [identity, number] = [pageIdentity(), ++lastLoad];
  const address = new URL(`/page${route()}`, location.origin);
  if (identity === shown.identity) address.searchParams.set("have", shown.version);
  shown.isBehind = true;
  const response = await request(address.href);
  const text = await response.text();
  if (number !== lastLoad || identity !== pageIdentity()) return;
  const isUpdate = identity === shown.identity;
  // A store that is away for a moment must not take the page, and what was typed in it, along.
  if (!response.ok && isUpdate) throw new Error(text);
  if (response.status !== 204) {
    const fresh = parsed(response.ok ? text : '<div class="sheet"><p class="empty"></p></div>');
    if (!response.ok) one(fresh, "p", Element).textContent = text;
    if (isUpdate && wouldDisturb(main, fresh)) return;
    place(fresh, isUpdate);
    Object.assign(shown, { identity, name: pageName(), version: response.headers.get("X-Version") ?? "" });
  }
  shown.expires = Date.now() + Number(response.headers.get("X-Expires-In") ?? Infinity);
  shown.isBehind = false;
}

/** Shows what the reader has just done, at once. If that fails, the next poll tries again. */
async function refresh() {
  stopAiming();
  shown.version = "";
  await load().catch(() => {});
}
