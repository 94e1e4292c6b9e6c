// The only code in a widget's state, and so the only code that a notebook can save.
// It fetches the other modules from the kernel, links them, and draws the entry in a shadow root.

function connect(model) {
  const view = Math.random().toString(36).slice(2);
  const waiting = new Map();
  let asked = 0;
  const kernel = {
    /** Shared by every view until the notebook is reopened or the page reloaded. */
    connection: ((model.widget_manager ?? model).nbretouchConnection ??= view),
    onState() {},
    /** Resolves with the answer, whose bytes are the Blob `data`. Rejects with {problem, next_step}. */
    ask(question, values = {}, data = null) {
      const content = { question, arguments: values };
      return post(content, () => model.send(content, undefined, data ? [data] : []));
    },
    /** The same, but a copy goes by Jupyter's control channel, which does not wait for a running cell. */
    askAtOnce(question, values = {}) {
      const content = { question, arguments: values, comes_twice: true };
      const { kernel: own, context } = model.widget_manager ?? {};
      const jupyter = own ?? context?.sessionContext?.session?.kernel; // where ipywidgets 7 has it
      return post(content, () => {
        model.send(content);
        jupyter?.sendControlMessage?.(controlMessage(jupyter, kernel.commId, content));
      });
    },
  };
  /** A kernel that has gone never answers, whether it went before the question or after. */
  function post(content, send) {
    content.ticket = `${view}-${asked++}`;
    try {
      send();
    } catch (error) {
      console.warn("nbretouch could not reach its kernel", error);
    }
    return new Promise((resolve, reject) => waiting.set(content.ticket, { resolve, reject }));
  }
  model.on("msg:custom", ({ state, ticket, answer, error }, buffers) => {
    if (state) return kernel.onState(state);
    const asker = waiting.get(ticket);
    waiting.delete(ticket);
    if (error) asker?.reject(error);
    else asker?.resolve({ ...answer, data: buffers?.length ? new Blob(buffers) : null });
  });
  return kernel;
}

function controlMessage({ clientId: session, username }, comm_id, content) {
  const date = new Date().toISOString();
  return {
    channel: "control",
    header: {
      msg_type: "nbretouch_question",
      msg_id: content.ticket,
      session,
      username,
      date,
      version: "5.3",
    },
    parent_header: {},
    metadata: {},
    content: { comm_id, data: { method: "custom", content } },
    buffers: [],
  };
}

/** Ctrl+S is the one shortcut that the notebook still gets, so it is pressed again outside the widget. */
function passOnSave(event, outside) {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.stopPropagation();
  outside.dispatchEvent(new KeyboardEvent("keydown", event));
}

async function importFrom(sources, entry) {
  const urls = {};
  const urlOf = (name) => {
    if (urls[name]) return urls[name];
    const code = sources[name].replace(/from "\.\/([\w.]+)"/g, (_, other) => `from "${urlOf(other)}"`);
    const blob = new Blob([`${code}\n//# sourceURL=nbretouch/${name}`], { type: "text/javascript" });
    return (urls[name] = URL.createObjectURL(blob));
  };
  try {
    return await import(urlOf(entry));
  } finally {
    Object.values(urls).forEach((url) => URL.revokeObjectURL(url));
  }
}

const element = (tag, textContent = "") => Object.assign(document.createElement(tag), { textContent });

async function start(model, el, signal) {
  const hideStandIn = element("style", `.${model.get("stand_in")} { display: none !important }`);
  if (model.get("waiting")) el.append(hideStandIn, element("p", model.get("waiting")));
  try {
    const kernel = connect(model);
    const { sources, comm_id } = await kernel.ask("modules");
    kernel.commId = comm_id;
    const { draw, styles } = await importFrom(sources, model.get("entry"));
    const content = await draw(kernel, signal);
    const host = element("div");
    host.dataset.lmSuppressShortcuts = "true"; // or typing "dd" would delete the cell
    host.addEventListener("keydown", (event) => passOnSave(event, el));
    const style = element("style", styles.map((name) => sources[name]).join("\n"));
    host.attachShadow({ mode: "open" }).append(style, content);
    el.replaceChildren(hideStandIn, host);
    el.classList.add("nbretouch-live");
    // This comes when the kernel restarts. A still picture outlives it; plain controls would be dead too.
    model.on("comm_live_update", () => {
      content.inert = true;
      if (model.get("waiting")) return;
      el.replaceChildren();
      el.classList.remove("nbretouch-live");
    });
  } catch (error) {
    el.replaceChildren();
    console.error("nbretouch could not draw its widget", error);
  }
}

export default {
  render({ model, el }) {
    const removed = new AbortController();
    start(model, el, removed.signal); // not awaited, since a busy kernel would hold up the widgets around it
    return () => removed.abort();
  },
};
