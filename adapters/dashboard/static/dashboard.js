// Starts the dashboard. The server makes each page; this fetches it again when it may have changed.
{
  const POLL_MS = 100;
  const RETRY_MS = 2000;
  const GONE = "thoughtlog ui has stopped, so this page may be out of date. Start it again and open its link.";
  let seen = "";
  /** The head that the page is up to date with, if it is. The server then waits for another. */
  let after = "";

  const check = async () => {
    const project = chosenProject();
    const response = await request(`/head?${new URLSearchParams({ project, after })}`);
    after = "";
    if (!response.ok) throw new Error(await response.text());
    /** @type {Head} */
    const now = await response.json();
    if (project !== chosenProject()) return;
    defaultProject = now.project;
    if (!project && now.projects.includes(now.project)) {
      history.replaceState(history.state, "", addressIn(now.project, location.hash));
    }
    const state = `${now.head} ${now.access} ${now.project}`;
    const isDue = state !== seen || shown.isBehind || Date.now() >= shown.expires;
    if (isDue && !loading && !(postponed && wouldDisturb(main, postponed))) {
      await load();
      seen = state;
    }
    if (state === seen && !shown.isBehind) after = now.head;
    showHead(now);
  };

  const poll = async () => {
    const began = performance.now();
    try {
      if (!document.hidden || !seen) await check();
      setTimeout(poll, POLL_MS - (performance.now() - began));
    } catch (error) {
      showState("not connected", error instanceof TypeError || !(error instanceof Error) ? GONE : error.message);
      setTimeout(poll, RETRY_MS);
    }
  };

  const navigate = () => {
    formDialog.close(); // its item may be of the project that is left
    takeToken();
    markSection();
    refresh();
  };

  addEventListener("popstate", navigate);
  projectMenu.addEventListener("change", () => {
    switchProject();
    navigate();
  });
  takeToken();
  markSection();
  poll();
}
