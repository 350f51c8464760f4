// Compare needs two sessions, and says so beside its button.
{
  /** @param {EventTarget | null} target */
  const listAround = (target) => (target instanceof Element ? target.closest("#session-list") : null);

  /** @param {Event} event */
  const advise = (event) => {
    const list = listAround(event.target);
    if (!list) return;
    const ticked = list.querySelectorAll(":checked").length;
    const isRefused = event.type === "submit" && ticked !== 2;
    one(list, "output", HTMLOutputElement).value = isRefused ? `Tick two sessions${ticked ? `, not ${ticked}` : " first"}.` : "";
    if (!isRefused) return;
    event.preventDefault();
    event.stopPropagation();
  };

  addEventListener("submit", advise, true);
  addEventListener("change", advise);
}
