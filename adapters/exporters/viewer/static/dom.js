// The scripts in this folder are joined into one, and type-checked through their JSDoc.
"use strict";

/**
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function one(root, selector, type) {
  const found = root.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`The page has no ${selector}`);
  return found;
}

/**
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
function all(root, selector, type) {
  return [...root.querySelectorAll(selector)].flatMap((found) => (found instanceof type ? [found] : []));
}

/**
 * A data attribute of the nearest element around an event's target that has it.
 * @param {Event} event
 * @param {string} name
 */
function dataAround(event, name) {
  const around = event.target instanceof Element && event.target.closest(`[data-${name}]`);
  return around ? around.getAttribute(`data-${name}`) : null;
}

/**
 * Leaves the same words alone, since they may be selected, or be read out again.
 * @param {ParentNode} root
 * @param {string} selector
 * @param {string} words
 */
function setText(root, selector, words) {
  const element = one(root, selector, HTMLElement);
  if (element.textContent !== words) element.textContent = words;
  return element;
}

/** For the focus that a page gives on arrival, which needs no ring. */
const QUIETLY = { preventScroll: true, focusVisible: false };

/** @param {string} time */
function localTime(time) {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return time;
  // A date alone is the same day in every time zone.
  if (time.length === 10) return date.toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });
  return date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}

/** @param {ParentNode} root */
function localiseTimes(root) {
  for (const time of all(root, "time:not([datetime])", HTMLTimeElement)) {
    time.dateTime = time.textContent;
    time.textContent = localTime(time.dateTime);
  }
}

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
}

function switchTheme() {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  setTheme(theme);
  withStorage((storage) => (theme === systemTheme() ? storage.removeItem(THEME) : storage.setItem(THEME, theme)));
}

/**
 * A sandboxed frame has no storage, and throws when asked for it.
 * @param {(storage: Storage) => string | null | void} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const THEME = "thoughtlog-theme";
const systemTheme = () => (systemIsDark.matches ? "dark" : "light");
const applyTheme = () => setTheme(withStorage((storage) => storage.getItem(THEME)) || systemTheme());
systemIsDark.addEventListener("change", applyTheme);
applyTheme();
