// The forms of actions. An opener's form is copied into a dialog, where no update can reach it. One
// that stands in the page is held from the first edit on. Either way it keeps naming the state of the
// item that the person saw, and the server refuses it if that state has passed.

/** @typedef {{done: boolean, html: string, field?: string, seen?: string, go?: string}} Answer */

const formDialog = one(document, "#form-dialog", HTMLDialogElement);
const DOUBLE_PRESS_MS = 400;
const FOCUSABLE = "a[href], button, summary, input:not([type=hidden]), select, textarea";
/** @type {Map<string, HTMLFormElement>} By opener, edited forms that were closed with Esc. */
const drafts = new Map();

/** @param {ParentNode} root */
function momentsIn(root) {
  return all(root, "[data-moment]", HTMLElement).map((pair) => ({
    moment: pair.dataset.moment ?? "",
    day: one(pair, "[type=date]", HTMLInputElement),
    time: one(pair, "[type=time]", HTMLInputElement),
  }));
}

/**
 * A date alone, or with a time of day, the moment that they name in the reader's time zone.
 * @param {string} day
 * @param {string} time
 */
function momentOf(day, time) {
  if (!day || !time) return day;
  // Midnight in UTC stands for a date alone, which may be another day than the one picked.
  return new Date(`${day}T${time}`).toISOString().replace("T00:00:00.000Z", "T00:00:00.001Z").replace(".000Z", "Z");
}

/** @param {HTMLElement} opener */
function openForm(opener) {
  const fresh = document.importNode(one(opener, "template", HTMLTemplateElement).content, true);
  for (const { moment, day, time } of momentsIn(fresh)) {
    if (!moment.includes("T")) continue;
    const date = new Date(moment);
    const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString();
    if (local.startsWith("+")) continue; // after the year 9999, which the fields cannot hold
    [day.defaultValue, time.defaultValue] = [local.slice(0, 10), local.slice(11, 16)];
  }
  const form = (opener.ariaHasPopup && drafts.get(opener.id)) || one(fresh, "form", HTMLFormElement);
  form.dataset.opener = opener.id;
  if (opener.ariaHasPopup) return showInDialog(form);
  // One click is enough. The form is shown only if there is a problem to explain.
  if (opener.ariaBusy) return;
  opener.ariaBusy = "true";
  send(form).finally(() => (opener.ariaBusy = null));
}

/** @param {HTMLFormElement} form */
function showInDialog(form) {
  formDialog.replaceChildren(form);
  formDialog.ariaLabel = form.ariaLabel;
  formDialog.showModal();
  all(form, FOCUSABLE, HTMLElement).at(0)?.focus();
}

/**
 * Finds a place for an edited form that an update has taken out of the page.
 * @param {HTMLFormElement} form
 */
function rescueForm(form) {
  const successor = document.getElementById(form.getAttribute("id") ?? "");
  if (successor) successor.replaceWith(form);
  else if (form.ariaBusy) return;
  else if (formDialog.open) offerDraft(form);
  else showInDialog(form);
}

/** Notes the drafts whose buttons are in the page. Gives a function that offers those that lost theirs. */
function noteDrafts() {
  const reachable = [...drafts].filter(([id]) => document.getElementById(id));
  return () => {
    for (const [id, form] of reachable) if (!document.getElementById(id) && !form.ariaBusy && !form.checkVisibility()) offerDraft(form);
  };
}

/** @param {HTMLFormElement} form A draft that no button of the page leads to any more. */
function offerDraft(form) {
  showOutcome("<p>An item for which you have a draft has left this page.</p><p><button></button></p>");
  const button = setText(outcomeText, "button", `Open the draft “${form.ariaLabel}”`);
  button.addEventListener("click", () => {
    dismissOutcome();
    showInDialog(form);
  });
}

/** @param {HTMLFormElement} form */
function release(form) {
  delete form.dataset.held;
  delete form.dataset.once;
  drafts.delete(form.dataset.opener ?? "");
  showProblem(form, { done: true, html: "" });
  if (formDialog.contains(form)) formDialog.close();
}

/** @param {HTMLFormElement} form */
function cancel(form) {
  release(form);
  form.reset();
  if (!formDialog.contains(form)) all(form, FOCUSABLE, HTMLElement).at(0)?.focus();
  refresh();
}

/**
 * @param {HTMLFormElement} form
 * @param {Answer} answer
 */
function showProblem(form, { html, field, seen }) {
  const [problem, button] = [one(form, ".problem", HTMLElement), one(form, "[data-label]", HTMLElement)];
  problem.innerHTML = html;
  button.textContent = `${button.dataset.label}${seen ? " anyway" : ""}`;
  if (seen) {
    form.dataset.seen = seen;
    // The second half of a double press must not overwrite what the person has not read yet.
    button.ariaDisabled = "true";
    setTimeout(() => (button.ariaDisabled = null), DOUBLE_PRESS_MS);
  }
  for (const control of all(form, "[name]:not([type=hidden])", HTMLElement)) {
    control.ariaInvalid = control.getAttribute("name") === field ? "true" : null;
    if (!control.ariaInvalid) continue;
    const label = control.closest("label")?.querySelector("span")?.textContent?.replace(/ =$/, "");
    if (label) problem.firstElementChild?.prepend(Object.assign(document.createElement("b"), { textContent: `${label}: ` }));
    control.focus();
  }
}

/**
 * @param {HTMLFormElement} form
 * @returns {Promise<Answer>}
 */
async function post(form) {
  // The browser lets spaces pass, and a tool may take them for a field that was left out.
  const fields = new FormData(form);
  const required = all(form, "[required]", Element).map((control) => control.getAttribute("name") ?? "");
  const blank = required.find((name) => !String(fields.get(name)).trim());
  if (blank) return { done: false, html: "<p>It is blank. Give it some text.</p>", field: blank };
  for (const { moment, day, time } of momentsIn(form)) {
    if (!day.value && time.value && isEdited(time)) return { done: false, html: "<p>Pick a day for this time.</p>", field: day.name };
    fields.set(day.name, isEdited(day) || isEdited(time) ? momentOf(day.value, time.value) : moment);
  }
  form.dataset.once ??= crypto.randomUUID();
  const { action, item = '""', seen = "", once } = form.dataset;
  const body = new URLSearchParams({ _item: JSON.parse(item), _seen: seen, _once: once });
  for (const [name, value] of fields) body.append(name, String(value));
  let words = "The dashboard did not answer. Check that thoughtlog ui is running, then try again.";
  try {
    const response = await request(`/act/${action}`, { method: "POST", body });
    if (response.ok) return await response.json();
    words = await response.text();
  } catch {
    // Sending it again is safe: the server knows a form that it has carried out by `_once`.
  }
  return { done: false, html: Object.assign(document.createElement("p"), { textContent: words }).outerHTML };
}

/** @param {HTMLFormElement} form */
async function send(form) {
  if (form.ariaBusy || one(form, "[data-label]", HTMLElement).ariaDisabled) return;
  const origin = document.getElementById(form.dataset.opener ?? form.getAttribute("id") ?? "");
  const row = origin?.closest(ROW);
  const nearby = [origin, row, row?.nextElementSibling, row?.previousElementSibling].map((part) => part?.getAttribute("id"));
  [form.ariaBusy, form.dataset.held] = ["true", ""];
  const answer = await post(form);
  form.ariaBusy = null;
  if (!answer.done) {
    if (!form.checkVisibility()) showInDialog(form);
    return showProblem(form, answer);
  }
  release(form);
  showOutcome(answer.html);
  if (answer.go) location.hash = answer.go;
  await refresh();
  if (!("held" in form.dataset)) form.reset();
  focusNear(nearby);
}

/**
 * If the focus has gone with the item, gives it to the first of these that is left.
 * @param {(string | null | undefined)[]} ids
 */
function focusNear(ids) {
  if (document.activeElement !== document.body && document.activeElement?.checkVisibility()) return;
  const parts = ids.flatMap((id) => document.getElementById(id ?? "") ?? []);
  const controls = parts.flatMap((part) => (part.matches(FOCUSABLE) ? [part] : all(part, FOCUSABLE, HTMLElement)));
  (controls.find((control) => control.checkVisibility()) ?? outcomeBox).focus({ preventScroll: true });
}

/** @param {Event} event */
function actionAround({ target }) {
  const form = target instanceof Element && target.closest("form.action");
  return form instanceof HTMLFormElement ? form : null;
}

document.addEventListener("click", (event) => {
  if (!(event.target instanceof Element)) return;
  const [opener, form] = [event.target.closest(".opener"), actionAround(event)];
  // By the second click of a double click, another row's button may be in this place.
  if (opener instanceof HTMLElement && event.detail < 2) openForm(opener);
  if (form && event.target.closest("[data-cancel]")) cancel(form);
});

// The item may have gone while its form was open.
formDialog.addEventListener("cancel", () => {
  const form = one(formDialog, "form", HTMLFormElement);
  if ("held" in form.dataset && !form.ariaBusy && !document.getElementById(form.dataset.opener ?? "")) offerDraft(form);
});

document.addEventListener("input", (event) => {
  const form = actionAround(event);
  if (!form) return;
  form.dataset.held = "";
  if (form.dataset.opener) drafts.set(form.dataset.opener, form);
}, true);

document.addEventListener("submit", (event) => {
  const form = actionAround(event);
  if (!form) return;
  event.preventDefault();
  send(form);
});

document.addEventListener("keydown", (event) => {
  const form = actionAround(event);
  if (!form || event.isComposing) return;
  if (event.key === "Enter" && event.repeat) event.preventDefault();
  else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    form.requestSubmit();
  } else if (event.key === "Escape" && !formDialog.contains(form)) cancel(form);
});
