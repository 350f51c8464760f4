// The header, the legend and the answer.

/** @param {View} view */
function showControls(view) {
  const { root, choices, states, model, call, answer } = view;
  const counts = ["stale", "superseded"].map((state) => {
    const count = [...states.values()].filter((other) => other === state).length;
    return count ? ` · ${count} ${state}` : "";
  });
  setText(root, ".tally", `${states.size} step${states.size === 1 ? "" : "s"}${counts.join("")}`);
  root.classList.toggle("replaying", call < model.facts.calls.length - 1);
  for (const button of all(root, "[data-group]", HTMLElement)) {
    button.ariaPressed = String(!choices.hiddenGroups.has(button.dataset.group ?? ""));
  }

  const answers = all(answer, "[data-call]", HTMLElement);
  const current = answers.findLast((given) => Number(given.dataset.call) <= call);
  for (const given of answers) given.hidden = given !== current;
  answer.hidden = showPressed(root, "support", choices.showsSupport).hidden = !answers.length;
  // The bar keeps its room before there is an answer, so that the graph does not jump.
  answer.classList.toggle("pending", !current);
  answer.classList.toggle("outdated", model.facts.calls[call].outdated ?? false);
  setText(answer, "summary span", current?.textContent.slice(0, 400) ?? "not given yet");
}

/**
 * @param {HTMLElement} root
 * @param {string} action
 * @param {boolean} on
 */
function showPressed(root, action, on) {
  return Object.assign(one(root, `[data-do=${action}]`, HTMLElement), { ariaPressed: String(on) });
}
