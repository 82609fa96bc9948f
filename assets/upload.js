// The Data page's drop zone: files and whole folders go to the upload route, with progress.
(() => {
  "use strict";
  const { el, redraw, setParams, tell, whenAdded } = tremorlens;
  const AT_ONCE = 4;

  /** [name, file] for a dropped file, or for everything in a dropped folder. */
  async function filesIn(entry) {
    if (entry.isFile) {
      return [[entry.fullPath.slice(1), await new Promise((ok, fail) => entry.file(ok, fail))]];
    }
    const [reader, files] = [entry.createReader(), []];
    for (let batch; (batch = await new Promise((ok, fail) => reader.readEntries(ok, fail))).length; ) {
      files.push(await Promise.all(batch.map(filesIn)));
    }
    return files.flat(2);
  }

  // XMLHttpRequest, since fetch cannot report how much has been sent.
  function put(upload, name, file, onBytes) {
    return new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open("PUT", `api/uploads/${upload}?${new URLSearchParams({ name })}`);
      request.responseType = "json";
      request.upload.onprogress = ({ loaded }) => onBytes(loaded);
      request.onloadend = () =>
        request.status === 200
          ? resolve()
          : reject(new Error(request.response?.error ?? `“${name}” did not reach the server.`));
      request.send(file);
    });
  }

  whenAdded("#drop-zone", (zone) => {
    const bar = el("progress", { hidden: true, "aria-label": "Upload progress" });

    async function send(chosen) {
      const files = chosen.filter(([name]) => !name.split("/").pop().startsWith("."));
      const { upload, bytesLeft, filesLeft, tooLarge } = zone.dataset;
      const bytes = files.reduce((sum, [, file]) => sum + file.size, 0);
      if (bytes > bytesLeft || files.length > filesLeft) return tell(tooLarge, "error");
      Object.assign(bar, { hidden: false, max: bytes || 1, value: 0 });
      const worker = async () => {
        for (let next; (next = files.pop()); ) {
          let sent = 0;
          const onBytes = (loaded) => ([bar.value, sent] = [bar.value + loaded - sent, loaded]);
          await put(upload, ...next, onBytes).catch((error) => {
            files.length = 0;
            tell(`${error.message} The upload is incomplete.`, "error");
          });
        }
      };
      await Promise.all(Array.from({ length: AT_ONCE }, worker));
      bar.hidden = true;
      if (tremorlens.shown.path !== "data") return;
      setParams({ upload, job: null });
      redraw();
    }

    const picker = (caption, attributes) => {
      const input = el("input", { type: "file", multiple: true, hidden: true, ...attributes });
      input.onchange = () => send([...input.files].map((f) => [f.webkitRelativePath || f.name, f]));
      return el("span", {}, input, el("button", { class: "button", onclick: () => input.click() }, caption));
    };
    zone.querySelector(".pickers").append(
      picker("Choose files", { id: "pick-files" }),
      picker("Choose a folder", { id: "pick-folder", webkitdirectory: true }),
      bar,
    );
    zone.ondragover = (event) => (event.preventDefault(), zone.classList.add("over"));
    zone.ondragleave = () => zone.classList.remove("over");
    zone.ondrop = async (event) => {
      event.preventDefault();
      zone.classList.remove("over");
      const dropped = [...event.dataTransfer.items].filter((item) => item.kind === "file");
      const found = dropped.map((item) => {
        const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
        return entry ? filesIn(entry) : [[file.name, file]];
      });
      send((await Promise.all(found)).flat());
    };
  });
})();
