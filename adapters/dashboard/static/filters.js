// A form with `data-route` leads to that page, with its fields as the query.

document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement && event.target.dataset.route)) return;
  event.preventDefault();
  const query = new URLSearchParams();
  for (const [name, value] of new FormData(event.target)) if (value) query.append(name, String(value));
  location.hash = `${event.target.dataset.route}?${query}`;
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof Element && target.matches("select, [type=checkbox], [type=radio]"))) return;
  const form = target.closest("form[data-auto]");
  if (form instanceof HTMLFormElement) form.requestSubmit();
});
