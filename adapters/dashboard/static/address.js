// The address is `/?project=NAME#/page?filters`, so a link that is only a fragment keeps the project.

const TOKEN = "thoughtlog-token";
/** For a browser that has storage turned off. */
let tokenInMemory = "";

/** Moves the token out of the address, into storage that no other site or port can read. */
function takeToken() {
  const [, token, rest] = /^#token=([\w-]*)[^#]*(.*)/.exec(location.hash) ?? [];
  if (token === undefined) return;
  tokenInMemory = token;
  withStorage((storage) => storage.setItem(TOKEN, token));
  history.replaceState(null, "", `/${location.search}${rest}`);
}

const chosenProject = () => new URLSearchParams(location.search).get("project") ?? "";

/** The project shown while the address names none, as it does until that project has data. */
let defaultProject = "";

/** @type {(project: string, fragment: string) => string} */
const addressIn = (project, fragment) => `/?${new URLSearchParams({ project })}${fragment}`;

function route() {
  const first = one(document, ".sections a", HTMLAnchorElement).hash;
  return (location.hash.length > 2 ? location.hash : first).slice(1);
}

const pageName = () => route().split(/[/?]/)[1] ?? "";

/** The page of the bar under which the present one belongs. */
const section = () => (["session", "compare"].includes(pageName()) ? "sessions" : pageName());

/**
 * A request to the dashboard's server, with the project and the token.
 * @param {string} path
 * @param {RequestInit} options
 */
function request(path, options = {}) {
  const address = new URL(path, location.origin);
  if (!address.searchParams.has("project")) address.searchParams.set("project", chosenProject() || defaultProject);
  // Read each time, so that an open tab works again once the link of a new run has been opened.
  const token = withStorage((storage) => storage.getItem(TOKEN)) || tokenInMemory;
  return fetch(address, { ...options, headers: token ? { Authorization: `Bearer ${token}` } : {} });
}

/** @param {string} html */
function parsed(html) {
  const holder = document.createElement("div");
  holder.innerHTML = html;
  localiseTimes(holder);
  return holder;
}
