// The bar: the sections, the project, and whether the page is live and may write.

/**
 * @typedef {object} Head
 * @property {string} head
 * @property {number} position
 * @property {string[]} projects
 * @property {string} project
 * @property {string} access
 * @property {string} denial
 * @property {string} notice
 */

const projectMenu = one(document, "#project", HTMLSelectElement);

/** @param {Head} now */
function showHead(now) {
  const names = [...new Set([...now.projects, now.project])].sort();
  if (JSON.stringify(names) !== JSON.stringify([...projectMenu.options].map(({ value }) => value))) {
    projectMenu.replaceChildren(...names.map((name) => new Option(name, name)));
  }
  // Setting it on every poll would move the highlight in the open menu.
  if (projectMenu.value !== now.project) projectMenu.value = now.project;
  projectMenu.hidden = names.length < 2;
  one(document, ".access", HTMLElement).hidden = !now.denial;
  setText(document, ".bar .access p", now.denial);
  setText(document, ".bar .position", postponed ? ", paused" : ` at ${now.position}`);
  showState("live", now.notice);
}

/**
 * @param {"live" | "not connected"} state
 * @param {string} notice
 */
function showState(state, notice) {
  one(document, ".live", HTMLElement).classList.toggle("lost", state !== "live");
  setText(document, ".bar [role=status]", state);
  setText(document, ".bar .banner", notice);
}

function markSection() {
  for (const link of all(document, ".sections a", HTMLAnchorElement)) {
    link.ariaCurrent = link.hash === `#/${section()}` ? "page" : null;
    if (link.ariaCurrent) link.parentElement?.scrollTo(link.offsetLeft - innerWidth / 2, 0);
  }
}

/** A page number, an item or a session belongs to the project that is left. A search does not. */
function switchProject() {
  const words = pageName() === "search" && new URLSearchParams(route().split("?")[1]).get("q");
  const query = words ? `?${new URLSearchParams({ q: words })}` : "";
  history.pushState(null, "", addressIn(projectMenu.value, `#/${section()}${query}`));
}

one(document, ".bar [data-do=theme]", HTMLElement).addEventListener("click", switchTheme);
