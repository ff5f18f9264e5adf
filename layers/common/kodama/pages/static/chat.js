const [log, scroller, composer, casting] = ["log", "scroller", "composer", "casting"].map((id) =>
  document.getElementById(id),
);
const box = composer.elements.text;
const error = composer.querySelector(".error");

const MOST_CHARACTERS = 3;
const POLL_MS = { waiting: 200, idle: 3000 };
const PATIENCE_MS = 5 * 60 * 1000;

// It outlives a reload, so an answer that was on its way still comes to this tab.
const tab = (sessionStorage.tab ??= crypto.randomUUID());
const waiting = new Map();
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Requests take turns: messages keep their order, and an answer can't arrive before its message is drawn.
let queue = Promise.resolve();
const inTurn = (work) => (queue = queue.then(work).catch(reportError));

function send(text) {
  return inTurn(async () => {
    const answer = await post(composer.action, { text, window: tab });
    error.textContent = answer.error ?? "";
    if (answer.error) {
      box.value = [text, box.value].filter(Boolean).join("\n");
      return fit();
    }
    log.querySelector(".empty")?.remove();
    log.insertAdjacentHTML("beforeend", answer.html);
    scroller.scrollTop = 0;
    waiting.set(answer.event, Date.now());
    pollIn(0);
  });
}

function answersTo(event) {
  let turn = [...log.querySelectorAll(".turn")].find((each) => each.dataset.event === event);
  if (!turn) {
    log.querySelector(".empty")?.remove();
    log.insertAdjacentHTML("beforeend", '<section class="turn"><div class="answers"></div></section>');
    turn = log.lastElementChild;
    turn.dataset.event = event;
  }
  return turn.querySelector(".answers");
}

function stopWaiting(event) {
  waiting.delete(event);
  answersTo(event).querySelector(".typing")?.remove();
}

function receive({ event, final, html }) {
  const answers = answersTo(event);
  const arrived = document.createRange().createContextualFragment(html).children;
  // Bubbles that a draft already brought stay put, so that a screen reader says each once.
  const shown = [...answers.children];
  const kept = shown.findIndex((node, at) => !node.isEqualNode(arrived[at] ?? null));
  const from = kept < 0 ? shown.length : kept;
  shown.slice(from).forEach((node) => node.remove());
  answers.append(...[...arrived].slice(from));
  if (!final) return;
  // The last attempt's apology has its message's id and a suffix.
  for (const sent of waiting.keys()) if (event === sent || event === `${sent}-sorry`) stopWaiting(sent);
  if (answers.querySelector(".message:not(.notice)")) showMemories(event, answers);
}

async function showMemories(event, answers) {
  const address = new URL(log.dataset.behind, location);
  address.searchParams.set("event", event);
  for (const ms of [150, 700, 3000]) {
    await sleep(ms);
    const { stored, speakers } = await ask(address);
    if (!stored) continue;
    for (const message of answers.querySelectorAll(".message:not(:has(.behind))")) {
      const html = new Map(Object.entries(speakers)).get(message.dataset.speaker);
      message.querySelector(".said").insertAdjacentHTML("beforeend", html ?? "");
    }
    return;
  }
}

let timer;
let offline = false;
function pollIn(ms) {
  clearTimeout(timer);
  timer = setTimeout(() => inTurn(poll), ms);
}

async function poll() {
  // A hidden tab leaves a due reminder in the outbox, for whichever window is being looked at.
  const answer = document.hidden && !waiting.size ? {} : await post(log.dataset.letters, { window: tab });
  pollIn(waiting.size && !answer.error ? POLL_MS.waiting : POLL_MS.idle);
  if (answer.error || offline) error.textContent = answer.error ?? "";
  offline = Boolean(answer.error);
  answer.letters?.forEach(receive);
  if (answer.cast) document.getElementById("cast").innerHTML = answer.cast;
  for (const [event, since] of waiting) {
    if (Date.now() - since < PATIENCE_MS) continue;
    stopWaiting(event);
    error.textContent = composer.dataset.noAnswer;
  }
}

function fit() {
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
}

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  if (box.value.trim()) send(box.value);
  box.value = "";
  fit();
  box.focus();
});
box.addEventListener("input", fit);
box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
  event.preventDefault();
  composer.requestSubmit();
});
log.addEventListener("click", ({ target }) => {
  const command = target.closest("[data-say]")?.dataset.say;
  if (command) send(command).then(() => box.focus());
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
document.addEventListener("visibilitychange", () => pollIn(0));
pollIn(0);
