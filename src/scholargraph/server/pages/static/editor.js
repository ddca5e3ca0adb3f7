// Runs the editor's query in place, and keeps its text. The form also works without this.

import { completeIn } from "./completion.js";
import { draft, earlier, keepDraft, lastDraft, remember } from "./drafts.js";
import { element } from "./listbox.js";
import { colour } from "./sparql.js";

const LONGEST_ADDRESS = 6000;
const LONGEST_INSERTION = 20_000; // a browser takes seconds to insert more in a way that can be undone

const form = document.querySelector("#editor");
const box = form.querySelector(".code");
const input = box.querySelector("textarea");
const colouredCopy = box.querySelector("pre");
const [result, stop, progress, examples, earlierList, share] = "result stop progress examples history share"
  .split(" ")
  .map((id) => document.getElementById(id));

function replace(text, start = 0, end = input.value.length) {
  input.focus({ preventScroll: true });
  input.setSelectionRange(start, end);
  // The old command is still the only way to insert text that Ctrl-Z can take back.
  if (text.length > LONGEST_INSERTION || !document.execCommand("insertText", false, text)) {
    input.setRangeText(text, start, end, "end");
    input.dispatchEvent(new Event("input"));
  }
}

input.addEventListener("input", () => {
  colour(colouredCopy, input.value);
  keepDraft(input.value);
});
const completions = completeIn(input, colouredCopy, replace);

// The address

// A long query goes after the #, which the browser keeps to itself.
function addressOf(asked) {
  const kept = [...asked].filter(([name, value]) => value && !(name === "engine" && value === "auto"));
  const text = String(new URLSearchParams(kept));
  return `${form.action}${text.length > LONGEST_ADDRESS ? "#" : "?"}${text}`;
}

function askedInAddress() {
  return new URLSearchParams(location.hash.includes("query=") ? location.hash.slice(1) : location.search);
}

const queryOf = (asked) => asked.get("query")?.replaceAll("\r\n", "\n");

// Running

let running;

async function show(asked) {
  running?.abort(); // which stops the query on the server too
  const { signal } = (running = new AbortController());
  const started = performance.now();
  const tick = () => (progress.dataset.seconds = ((performance.now() - started) / 1000).toFixed(0));
  const clock = setInterval(tick, 250);
  setBusy(true, "Running…");
  try {
    const body = new URLSearchParams([...asked, ["view", "result"]]);
    const response = await fetch(form.action, { method: "POST", body, signal });
    const text = await response.text();
    if (response.headers.get("content-type").startsWith("text/html")) {
      result.innerHTML = text;
    } else {
      showError(text);
    }
  } catch {
    if (signal.aborted) return;
    showError("The server did not answer. Is it still running?");
  } finally {
    clearInterval(clock);
  }
  setBusy(false, "");
  markError();
}

function setBusy(isBusy, words) {
  result.ariaBusy = isBusy;
  stop.hidden = !isBusy;
  progress.textContent = words;
  delete progress.dataset.seconds;
}

function showError(text) {
  result.replaceChildren(Object.assign(element("p", text, "notice alarm"), { role: "alert" }));
}

// Brings an error into view, with the line that it names.
function markError() {
  colouredCopy.querySelector(".wrong")?.classList.remove("wrong");
  const error = result.querySelector('[role="alert"]');
  const lines = colouredCopy.children;
  const line = lines[Math.min(Number(error?.dataset.line ?? 0), lines.length) - 1];
  line?.classList.add("wrong");
  line?.scrollIntoView({ block: "center" });
  error?.scrollIntoView({ block: "nearest" });
}

// Shows an answer under an address of its own, so that Back returns to the one before.
function go(asked) {
  completions.close();
  const isTyped = queryOf(asked) === input.value;
  if (addressOf(asked) !== location.href) {
    if (isTyped && askedInAddress().has("query")) keepDraft(null); // the new address holds it
    history.pushState(null, "", addressOf(asked));
  }
  keepDraft(input.value);
  remember(queryOf(asked));
  listEarlier();
  return show(asked);
}

function run(submitter) {
  go(new URLSearchParams(new FormData(form, submitter)));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  run(event.submitter);
});
input.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  run();
});
stop.addEventListener("click", () => {
  running.abort();
  result.replaceChildren();
  setBusy(false, "The query was stopped.");
  input.focus({ preventScroll: true });
});
// Sorting and paging apply to the query that was answered, whatever has been typed since.
result.addEventListener("click", async (event) => {
  const control = event.target.closest(".view");
  if (!control || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const asked = new URLSearchParams(control.href ? control.search : new FormData(control.form));
  if (!control.href) asked.set(control.name, control.value);
  setOptions(asked);
  await go(asked);
  result.focus({ preventScroll: true });
  if (result.getBoundingClientRect().top < 0) result.scrollIntoView();
});

// Examples and history

// Puts another query in the editor. The text that it replaces goes into the history, and stays in its entry.
function open(text) {
  remember(input.value);
  keepDraft(input.value);
  history.pushState(null, "", addressOf(new URLSearchParams({ query: text })));
  replace(text);
  input.setSelectionRange(0, 0);
  box.querySelector(".window").scrollTop = 0;
  history.replaceState(history.state, "", addressOf(new FormData(form)));
  run();
}

// A query's opening comment or its first words, and the things that it names.
function summary(text) {
  const body = text.slice(0, 5000).replace(/^\s*PREFIX.*$/gim, "").trim();
  const opening = body.match(/^#+ *(.+)/)?.[1] ?? body.replace(/\s+/g, " ");
  const things = new Set([...body.matchAll(/<https?:\/\/([^<>\s]+)>/g)].map(([, thing]) => thing));
  return [opening.slice(0, 70), ...[...things].slice(0, 2)].join(" · ");
}

// An arrow key changes a closed list at once. Such a choice waits for Enter, so that the list can be read.
function whenChosen(list, act) {
  let isBrowsing = false;
  list.addEventListener("keydown", (event) => {
    const wasBrowsing = isBrowsing;
    isBrowsing = !event.altKey && !["Enter", " "].includes(event.key);
    if (event.key !== "Enter" || !wasBrowsing || !list.value) return;
    event.preventDefault();
    act();
  });
  list.addEventListener("pointerdown", () => (isBrowsing = false));
  list.addEventListener("blur", () => (isBrowsing = false));
  list.addEventListener("change", () => !isBrowsing && list.value && act());
}

function listEarlier() {
  const when = (time) => new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "medium" });
  const options = earlier().map(({ text, time }) =>
    Object.assign(new Option(`${when(time)}  ${summary(text)}`, time), { query: text }),
  );
  earlierList.replaceChildren(new Option("History…", ""), ...options);
  earlierList.hidden = !options.length;
}

whenChosen(examples, async () => {
  const response = await fetch(`queries/${encodeURIComponent(examples.value)}?view=sparql`);
  examples.value = "";
  (response.ok ? open : showError)(await response.text());
});
whenChosen(earlierList, () => open(earlierList.selectedOptions[0].query));
share.addEventListener("click", async () => {
  if (queryOf(askedInAddress()) !== input.value) history.replaceState(history.state, "", addressOf(new FormData(form)));
  // A page that is not served over https has no clipboard.
  const isCopied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
  share.textContent = isCopied ? "Copied" : "Copy the address bar";
  setTimeout(() => (share.textContent = "Copy link"), 2500);
});

// Arriving, by a link, a reload, Back or Forward

function setOptions(asked) {
  form.elements.infer.checked = asked.get("infer") === "true";
  form.elements.engine.value = asked.get("engine") || "auto";
  if (form.elements.profile) form.elements.profile.value = asked.get("profile") ?? "";
}

addEventListener("popstate", () => {
  const asked = askedInAddress();
  const text = draft() ?? queryOf(asked);
  if (text !== undefined && text !== input.value) {
    remember(input.value); // since the next run ends the way forward to it
    listEarlier();
    replace(text);
  }
  setOptions(asked);
  if (asked.has("query")) return show(asked);
  running?.abort();
  setBusy(false, "");
  result.replaceChildren();
});

addEventListener("pagehide", () => input.value !== input.defaultValue && remember(input.value));

const asked = askedInAddress();
const text = draft() ?? queryOf(asked) ?? (result.children.length ? null : lastDraft()) ?? input.value;
if (lastDraft() !== text) remember(lastDraft()); // which typing here would overwrite
input.value = text;
keepDraft(text);
examples.hidden = share.hidden = false;
box.classList.add("live");
colour(colouredCopy, text);
listEarlier();
markError();
if (location.hash.includes("query=")) {
  setOptions(asked);
  show(asked);
}
