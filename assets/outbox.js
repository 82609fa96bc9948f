// Decisions wait in localStorage, in order, until the server says that they are on disk.
// Dash callbacks would drop and reorder them. Any tab of the project sends what a closed one left.
(() => {
  "use strict";
  const { api, el, tell, whenAdded } = tremorlens;
  const RETRY_MS = 500;
  const BATCH = 100;
  const randomId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
  const origin = randomId();
  let project, account, readOnly, nameInput;
  let [clock, sending, trouble] = [0, false, ""];

  const prefix = () => `tremorlens:outbox:${project}:`;
  const read = (keys) => keys.map((key) => JSON.parse(localStorage.getItem(key))).filter(Boolean);
  // What another account left in this browser waits until that person signs in again.
  const isOurs = (key) => read([key]).some((sent) => !sent.account || sent.account === account);
  const waitingKeys = () =>
    Object.keys(localStorage)
      .filter((key) => key.startsWith(prefix()) && isOurs(key))
      .sort();

  function showState() {
    const count = waitingKeys().length;
    const box = document.getElementById("save-state");
    box.dataset.state = !count ? "saved" : trouble ? "stuck" : "saving";
    box.textContent = !count ? (readOnly ? "Read-only" : "Saved") : trouble ? `${count} not saved yet. ${trouble}` : "Saving…";
  }

  async function flush() {
    if (sending) return showState();
    sending = true;
    for (let keys; (keys = waitingKeys().slice(0, BATCH)).length; ) {
      showState();
      const operations = read(keys);
      try {
        const { refused } = await api("decisions", { project, account, operations });
        keys.forEach((key) => localStorage.removeItem(key));
        trouble = "";
        for (const reason of Object.values(refused)) tell(`Not saved: ${reason}`, "error");
        dispatchEvent(new CustomEvent("tremorlens:saved", { detail: { operations, refused } }));
      } catch (error) {
        trouble = `${error.message} Kept in this browser; retrying.`;
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
      }
    }
    sending = false;
    showState();
  }

  tremorlens.outbox = {
    reviewer: () => nameInput.value.trim() || nameInput.placeholder,
    /** Why nothing can be decided here, or "". */
    barred: () =>
      readOnly ? "this account is read-only" : tremorlens.shown.frozen ? "a saved version never changes" : "",
    waiting: () => read(waitingKeys()),

    /**
     * Queue {action, label, events | spans, undoes, seen, suggestion, note, mode} for the data set
     * on screen, and return it with its id. Labels are class codes; spans are [start, end) in epoch
     * milliseconds. The window gets a "tremorlens:saved" event once it is on disk.
     */
    send(decision) {
      // Strictly after everything still waiting, even if the computer's clock was set back.
      const last = Number(waitingKeys().pop()?.slice(prefix().length).split("-")[0] ?? 0);
      clock = Math.max(Date.now(), clock + 1, last + 1);
      const operation = {
        dataset: tremorlens.shown.dataset,
        ...decision,
        id: `${clock}-${origin}`,
        origin,
        account,
        reviewer: this.reviewer(),
      };
      try {
        localStorage.setItem(prefix() + operation.id, JSON.stringify(operation));
      } catch (error) {
        tell("Not saved: this browser's storage is full or blocked.", "error");
        throw error;
      }
      flush();
      return operation;
    },
  };

  whenAdded("#reviewer-box", (box) => {
    ({ project, account, readOnly } = box.dataset);
    nameInput = el("input", {
      id: "reviewer",
      class: "form-control form-control-sm",
      maxlength: 100,
      placeholder: box.dataset.default,
      disabled: Boolean(account),
      value: account || localStorage.getItem("tremorlens:reviewer") || box.dataset.default,
      oninput: () => localStorage.setItem("tremorlens:reviewer", nameInput.value.trim()),
      onchange: () => dispatchEvent(new Event("tremorlens:reviewer")),
      onkeydown: ({ key }) => void (key === "Enter" && nameInput.blur()),
    });
    box.append(nameInput);
    addEventListener("storage", showState);
    setInterval(flush, 5000);
    flush();
  });
})();
