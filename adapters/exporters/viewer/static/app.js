// Starts the viewer inside a chat client, which it talks to by the MCP Apps protocol.
{
  const main = one(document, "main", HTMLElement);
  /** @type {Map<number, {resolve: (result: any) => void, reject: (error: Error) => void}>} */
  const waiting = new Map();
  let lastId = 0;
  /** @type {View | undefined} */
  let view;
  /** @type {{downloadFile?: object}} */
  let hostCan = {};

  const post = (/** @type {object} */ message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

  /** @type {(method: string, params: object) => Promise<any>} */
  const ask = (method, params) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, { resolve, reject });
      post({ id: lastId, method, params });
    });

  /** @param {string} words */
  const explain = (words) => {
    view?.close();
    main.replaceChildren(Object.assign(document.createElement("p"), { className: "notice", textContent: words }));
    post({ method: "ui/notifications/size-changed", params: { height: 60 } });
  };

  /** @type {Save} */
  const saveThroughHost = (file, name) => {
    if (!hostCan.downloadFile) return saveThroughLink(file, name);
    const reader = new FileReader();
    reader.onload = () => {
      const resource = { uri: `file:///${name}`, mimeType: file.type, blob: String(reader.result).split(",")[1] };
      ask("ui/download-file", { contents: [{ type: "resource", resource }] }).catch((error) => view?.say(error.message));
    };
    reader.readAsDataURL(file);
  };

  /** @param {{isError?: boolean, structuredContent?: any}} result */
  const show = async ({ isError, structuredContent: data }) => {
    const id = data?.sessionId ?? data?.session?.id;
    if (isError || !id) return explain(data?.message ?? "This call gave no session to show.");
    try {
      // The session as that call left it, so that an old chat keeps showing what was said then.
      const { contents } = await ask("resources/read", { uri: `thoughtlog://views/${id}/${data.asOf ?? data.position}` });
      view?.close();
      main.innerHTML = contents[0].text;
      post({ method: "ui/notifications/size-changed", params: { height: 620 } });
      view = new View(one(main, ".view", HTMLElement), { save: saveThroughHost });
    } catch (error) {
      explain(`The graph could not be read here (${error}). Open the HTML file that the reply links to.`);
    }
  };

  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    const { id, method, params } = data;
    if (!method) {
      if (data.error) waiting.get(id)?.reject(new Error(data.error.message));
      else waiting.get(id)?.resolve(data.result);
      waiting.delete(id);
    } else if (method === "ui/notifications/tool-result") show(params);
    else if (method === "ui/notifications/tool-cancelled") explain("The call was cancelled.");
    else if (method === "ui/notifications/host-context-changed" && params.theme) setTheme(params.theme);
    else if (method === "ping" || method === "ui/resource-teardown") post({ id, result: {} });
    else if (id !== undefined) post({ id, error: { code: -32601, message: `Unknown method ${method}` } });
  });

  // The frame may not open windows itself.
  main.addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a");
    if (!link) return;
    event.preventDefault();
    ask("ui/open-link", { url: link.href }).catch(() => view?.say(link.href));
  });

  const appInfo = { name: "thoughtlog viewer", version: "1" };
  ask("ui/initialize", { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" }).then((host) => {
    hostCan = host.hostCapabilities;
    if (host.hostContext?.theme) setTheme(host.hostContext.theme);
    post({ method: "ui/notifications/initialized", params: {} });
  });
}
