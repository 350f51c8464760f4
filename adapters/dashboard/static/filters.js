// A form with `data-route` leads to that page, with its fields as the query.

/** @param {HTMLFormElement} form */
async function followFilter(form) {
  const query = new URLSearchParams();
  for (const [name, value] of new FormData(form)) if (value) query.append(name, String(value));
  const wanted = `${form.dataset.route}?${query}`;
  const html = await request(`/page${wanted}`).then((response) => response.text(), () => "");
  const cause = parsed(html).querySelector(".refused .cause")?.textContent;
  document.getElementById("filter-problem")?.remove();
  if (!cause) return void (location.hash = wanted);
  const problem = Object.assign(document.createElement("p"), { id: "filter-problem", className: "problem", role: "alert" });
  problem.textContent = cause;
  (form.closest(".title-row") ?? form.querySelector(".title-row") ?? form).after(problem);
}

document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement && event.target.dataset.route)) return;
  event.preventDefault();
  followFilter(event.target);
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof Element && target.matches("select, [type=checkbox], [type=radio]"))) return;
  const form = target.closest("form[data-auto]");
  if (form instanceof HTMLFormElement) form.requestSubmit();
});
