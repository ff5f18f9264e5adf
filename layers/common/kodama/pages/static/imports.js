// Sending a file straight to the bucket, and following what the background then does with it.

const FIRST_WAIT = 1000;
const LONGEST_WAIT = 15000;

const root = document.getElementById("imports");
const form = document.getElementById("import");
const picker = form.elements.file;
const sending = form.querySelector(".sending");
const failure = form.querySelector("[data-failure]");
let timer;
let wait = FIRST_WAIT;

/** Resolves to "load", "error" or "abort". Only XMLHttpRequest tells how much has been sent. */
function transfer({ url, fields }, file) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  // S3 ignores whatever comes after the file.
  body.append("file", file, "file");
  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => (sending.querySelector("progress").value = loaded / total);
  sending.querySelector("[data-stop]").onclick = () => request.abort();
  return new Promise((resolve) => {
    request.onload = () => resolve(request.status < 300 ? "load" : "error");
    request.onerror = request.onabort = ({ type }) => resolve(type);
    request.open("POST", url);
    request.send(body);
  });
}

/** Resolves to what went wrong, if anything did. */
async function deliver(file) {
  const begun = await post(form.action, { name: file.name, size: file.size });
  if (begun.error) return begun.error;
  const outcome = await transfer(begun, file);
  if (outcome === "load") return (await post(begun.carry_on, {})).error;
  await post(begun.cancel, {});
  return outcome === "error" ? form.dataset.failed : "";
}

function showSending(file) {
  sending.hidden = !file;
  picker.closest("label").hidden = Boolean(file);
  sending.querySelector("[data-file-name]").textContent = file?.name ?? "";
  sending.querySelector("progress").value = 0;
}

async function send(file) {
  if (!file || !sending.hidden) return;
  failure.textContent = "";
  showSending(file);
  failure.textContent = (await deliver(file)) ?? "";
  showSending(null);
  picker.value = "";
  wait = FIRST_WAIT;
  await refresh();
  (failure.textContent ? failure : root).scrollIntoView({ block: failure.textContent ? "nearest" : "start" });
}

/** Replaces only what has changed, so that nothing being typed or read moves. */
function update(html) {
  const fresh = Object.assign(document.createElement("template"), { innerHTML: html }).content;
  for (const shown of root.querySelectorAll("[data-state]")) {
    const now = fresh.getElementById(shown.id);
    if (!now) shown.remove();
    else if (now.dataset.state !== shown.dataset.state) shown.replaceWith(now);
    else now.remove();
  }
  // While this tab sends a file, its progress bar stands for it.
  if (sending.hidden) document.getElementById("uploads").prepend(...fresh.querySelectorAll(".upload"));
}

async function refresh() {
  clearTimeout(timer);
  const answer = await ask(root.dataset.status);
  if (answer.html) update(answer.html);
  watch(Boolean(answer.error));
}

function watch(again) {
  clearTimeout(timer);
  const isAwaited = root.querySelector("[data-working]") || (again && wait < LONGEST_WAIT);
  if (document.hidden || !isAwaited) return;
  timer = setTimeout(refresh, wait);
  wait = Math.min(wait * 1.4, LONGEST_WAIT);
}

picker.addEventListener("change", () => send(picker.files[0]));
document.addEventListener("visibilitychange", () => {
  wait = FIRST_WAIT;
  watch();
});
window.addEventListener("beforeunload", (event) => {
  if (!sending.hidden) event.preventDefault();
});

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
document.addEventListener("dragover", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  document.body.dataset.dropping = form.dataset.drop;
});
document.addEventListener("dragleave", () => delete document.body.dataset.dropping);
document.addEventListener("drop", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  delete document.body.dataset.dropping;
  send(event.dataTransfer.files[0]);
});

watch();
