const [log, scroller, composer, casting] = ["log", "scroller", "composer", "casting"].map((id) =>
  document.getElementById(id),
);
const box = composer.elements.text;
const error = composer.querySelector(".error");

const MOST_CHARACTERS = 3;
const MINUTE = 60 * 1000;
const PATIENCE_MS = 5 * MINUTE;
// Pauses grow until something changes. Reminders come here only for the terminal's people, and on the
// stack's own pages everybody shares a few requests a second.
const PACE =
  "local" in log.dataset
    ? { first: 1000, awaiting: 2000, idle: 15000, stop: 60 * MINUTE }
    : { first: 1000, awaiting: 5000, idle: MINUTE, stop: 2 * MINUTE };

const blocks = () => [...log.children];
const awaited = () => log.querySelector("[data-awaited]") !== null;
// This tab's messages. An answer that isn't kept is collected by the tab that asked, even after a reload.
const keptSent = keptInTab("sent", []);
const sent = new Set(keptSent.read());
const otherTabs = new BroadcastChannel("chat");

// Requests take turns, so that messages keep their order and no older state is drawn over a newer one.
let queue = Promise.resolve();
const inTurn = (work) => (queue = queue.then(work).catch(reportError));

function request(address, fields) {
  const known = blocks().map((block) => block.dataset.version);
  return post(address, { ...fields, known: known.join(" "), sent: [...sent].join(" ") });
}

function send(text) {
  return inTurn(async () => {
    const answer = await request(composer.action, { text });
    error.textContent = answer.error ?? "";
    if (answer.error) {
      box.value = [text, box.value].filter(Boolean).join("\n");
      return box.dispatchEvent(new Event("input", { bubbles: true }));
    }
    keptSent.write([...sent.add(answer.event)].slice(-20));
    draw(answer);
    scroller.scrollTop = 0;
    otherTabs.postMessage("sent");
    wake();
  });
}

/** Makes the log what a reload would show, and keeps what the outbox showed but the transcript lacks. */
function draw(answer) {
  const stale = new Map(blocks().map((block) => [block.dataset.id, block]));
  const isHeld = (block) => "passing" in block.dataset;
  const wanted = new Set(answer.blocks.map(({ id }) => id));
  for (const [id, block] of stale) if (!wanted.has(id) && !isHeld(block)) block.remove();
  let before = null;
  for (const { id, version, html, awaited, passing, masked } of answer.blocks) {
    const block = stale.get(id) ?? Object.assign(document.createElement("section"), { className: "turn" });
    if (!(masked && isHeld(block))) {
      if (block.dataset.version !== version) refill(block, html, passing || awaited);
      Object.assign(block.dataset, { id, version });
      block.toggleAttribute("data-awaited", awaited);
      block.toggleAttribute("data-passing", passing);
    }
    let next = before ? before.nextElementSibling : log.firstElementChild;
    while (next && !wanted.has(next.dataset.id)) next = next.nextElementSibling;
    if (next !== block) log.insertBefore(block, next);
    before = block;
  }
  const dates = [...log.querySelectorAll(".date")];
  dates.forEach((date, at) => (date.hidden = date.textContent === dates[at - 1]?.textContent));
  refill(document.getElementById("cast"), answer.cast);
}

/** What is there already stays put, so that a screen reader says each bubble once. */
function refill(parent, html, keepsMessage) {
  const arrived = [...document.createRange().createContextualFragment(html).children];
  const shown = [...parent.children];
  // With privacy off, only an open page still has the message.
  const message = keepsMessage && !arrived.some((node) => node.matches(".mine")) && parent.querySelector(".mine");
  if (message) arrived.splice(arrived[0]?.matches(".date") ? 1 : 0, 0, message.cloneNode(true));
  const differs = shown.findIndex((node, at) => !node.isEqualNode(arrived[at] ?? null));
  const from = differs < 0 ? shown.length : differs;
  shown.slice(from).forEach((node) => node.remove());
  parent.append(...arrived.slice(from));
}

let timer;
let gap;
let active;
let offline = false;

function wake(first = PACE.first) {
  [active, gap] = [Date.now(), PACE.first];
  pollIn(first);
}

function pollIn(ms) {
  clearTimeout(timer);
  timer = setTimeout(() => inTurn(poll), ms);
}

async function poll() {
  // A hidden tab leaves a due reminder in the outbox, for whichever page is being looked at.
  if (document.hidden) return;
  const state = () => blocks().map((block) => block.dataset.version);
  const before = state().join();
  const answer = await request(log.dataset.letters);
  if (answer.error || offline) error.textContent = answer.error ?? "";
  if (answer.signedOut) return log.replaceChildren();
  offline = Boolean(answer.error);
  if (!answer.error) draw(answer);
  if (state().join() !== before) return wake();
  const quiet = Date.now() - active;
  if (awaited() && quiet > PATIENCE_MS) error.textContent = composer.dataset.noAnswer;
  const isWaiting = awaited() && quiet <= PATIENCE_MS;
  gap = Math.min(gap * (isWaiting ? 1.5 : 3), isWaiting ? PACE.awaiting : PACE.idle);
  if (isWaiting || quiet < PACE.stop) pollIn(gap);
}

function fit() {
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
}

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  if (box.value.trim()) send(box.value);
  box.value = "";
  box.dispatchEvent(new Event("input", { bubbles: true }));
  box.focus();
});
box.addEventListener("input", fit);
box.addEventListener("keydown", (event) => {
  // A phone's keyboard has no Shift+Enter, so there Enter starts a new line and the button sends.
  if (event.key !== "Enter" || event.shiftKey || isComposing(event) || matchMedia("(pointer: coarse)").matches) return;
  event.preventDefault();
  composer.requestSubmit();
});
log.addEventListener("click", ({ target }) => {
  const command = target.closest("[data-say]")?.dataset.say;
  if (command) send(command);
});

const ticks = [...casting.querySelectorAll("input")];
const ticked = () => ticks.filter((tick) => tick.checked).map((tick) => tick.value);
function limitCast() {
  for (const tick of ticks) tick.disabled = !tick.checked && ticked().length >= MOST_CHARACTERS;
  casting.querySelector("button").disabled = !ticked().length;
}
casting.previousElementSibling.addEventListener("click", () => {
  const cast = document.querySelector("[data-cast]").dataset.cast.split(" ");
  for (const tick of ticks) tick.checked = cast.includes(tick.value);
  limitCast();
});
casting.addEventListener("change", limitCast);
casting.addEventListener("submit", (event) => {
  event.preventDefault();
  send(`/cast ${ticked().join(" ")}`);
  casting.parentElement.open = false;
  box.focus();
});

if (new URL(location).searchParams.has("turns")) log.firstElementChild.scrollIntoView();
box.setSelectionRange(box.value.length, box.value.length);
document.addEventListener("visibilitychange", () => wake(0));
addEventListener("focus", () => wake());
otherTabs.addEventListener("message", () => wake());
// The stack's own pages cost one request, unless something is on its way or has yet to be collected.
if ("local" in log.dataset || log.querySelector("[data-awaited], [data-passing]")) wake();
