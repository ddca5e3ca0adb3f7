// Adds colours, completion and running in place to the SPARQL form, which also works without them.

const form = document.querySelector("#editor");
const box = form.querySelector(".code");
const input = box.querySelector("textarea");
const colouredCopy = box.querySelector("pre");
const list = box.querySelector("#completions");
const result = document.querySelector("#result");
const terms = Object.entries(JSON.parse(form.dataset.terms));

const KEYWORDS = `a as asc ask avg base bind bound by coalesce concat construct contains count desc describe
  distinct exists false filter from graph group group_concat having if in iri lateral lcase limit max min
  minus named not offset optional order prefix reduced regex replace round sample select service silent str
  strlen strstarts sum true ucase undef union values where`.split(/\s+/);
const TOKEN = new RegExp(
  [
    /(?<comment>#.*)/,
    /(?<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\b\d+(?:\.\d+)?\b)/,
    /(?<term><[^<>\s]*>|\b[\w-]*:[\w-]*)/,
    /(?<variable>[?$]\w+)/,
    new RegExp(`\\b(?<keyword>${KEYWORDS.join("|")})\\b`),
  ].map((part) => part.source).join("|"),
  "gi",
);

function element(name, text, className = "") {
  return Object.assign(document.createElement(name), { textContent: text, className });
}

function colouredLine(text) {
  const line = element("div", "");
  let end = 0;
  for (const token of text.matchAll(TOKEN)) {
    const kind = Object.keys(token.groups).find((name) => token.groups[name]);
    line.append(text.slice(end, token.index), element("span", token[0], kind));
    end = token.index + token[0].length;
  }
  line.append(text.slice(end));
  return line;
}

function colour() {
  colouredCopy.replaceChildren(...input.value.split("\n").map(colouredLine));
}

// Highlights the line that the result's error names, if it names one.
function markError() {
  const number = Number(result.querySelector("[data-line]")?.dataset.line);
  if (!number) return;
  const lines = colouredCopy.children;
  const line = lines[Math.min(number, lines.length) - 1];
  if (line) line.className = "wrong";
}

// Returns the prefixed name that ends at the caret, such as "kg:yea", or undefined.
function typedTerm() {
  return input.value.slice(0, input.selectionStart).match(/(?<![\w?$<#:-])[a-z]+:\w*$/i)?.[0];
}

// Returns the terms that have the typed prefix and contain the rest. Earlier matches come first, and then,
// once more than the prefix is typed, shorter names.
function matchingTerms(typed) {
  if (!typed) return [];
  const [prefix, part] = typed.toLowerCase().split(":");
  const position = (name) => name.toLowerCase().indexOf(part, prefix.length + 1);
  const byLength = (a, b) => (part ? a.length - b.length : 0);
  return terms
    .filter(([name]) => name.startsWith(`${prefix}:`) && position(name) > 0)
    .sort(([a], [b]) => position(a) - position(b) || byLength(a, b));
}

// Shows the list of completions under the caret's line, or hides it if there is nothing to offer.
function complete() {
  const typed = typedTerm() ?? "";
  const found = matchingTerms(typed);
  list.hidden = !found.length || found[0][0] === typed;
  list.replaceChildren(
    ...found.map(([name, comment], index) => {
      const option = Object.assign(element("li", name), { id: `completion-${index}`, role: "option" });
      option.dataset.term = name;
      option.append(element("small", comment));
      return option;
    }),
  );
  if (list.hidden) {
    input.removeAttribute("aria-activedescendant");
    return;
  }
  const before = input.value.slice(0, input.selectionStart).split("\n");
  const line = colouredCopy.children[before.length - 1];
  list.style.top = `${line.offsetTop + line.offsetHeight + 4}px`;
  list.style.left = `max(0px, min(${before.at(-1).length - typed.length + 4}ch, 100% - 28rem))`;
  choose(list.firstChild);
}

function choose(option) {
  for (const other of list.children) other.ariaSelected = other === option;
  input.setAttribute("aria-activedescendant", option.id);
  option.scrollIntoView({ block: "nearest" });
}

function accept(option) {
  input.selectionStart -= typedTerm()?.length ?? 0;
  // The old command is still the only way to insert text that Ctrl-Z can take back.
  document.execCommand("insertText", false, option.dataset.term);
  list.hidden = true;
}

function sharedAddress() {
  return `${form.action}?${new URLSearchParams(new FormData(form))}`;
}

let running;
async function run(event) {
  event?.preventDefault();
  running?.abort(); // which stops the query on the server too
  running = new AbortController();
  const { signal } = running;
  list.hidden = true;
  result.ariaBusy = true;
  const body = new URLSearchParams([...new FormData(form), ["view", "result"]]);
  try {
    const response = await fetch(form.action, { method: "POST", body, signal });
    const text = await response.text();
    if (response.headers.get("content-type").startsWith("text/html")) {
      result.innerHTML = text;
    } else {
      result.replaceChildren(element("p", text, "notice alarm"));
    }
    history.replaceState(null, "", sharedAddress());
  } catch {
    if (signal.aborted) return;
    result.replaceChildren(element("p", "The server did not answer. Is it still running?", "notice alarm"));
  }
  result.ariaBusy = false;
  colour();
  markError();
}

input.addEventListener("input", () => {
  colour();
  complete();
});
input.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return run(event);
  if (list.hidden) return; // so Tab leaves the editor, as it does any field
  const chosen = list.querySelector('[aria-selected="true"]');
  const action = {
    ArrowDown: () => choose(chosen.nextSibling ?? list.firstChild),
    ArrowUp: () => choose(chosen.previousSibling ?? list.lastChild),
    Enter: () => accept(chosen),
    Tab: () => accept(chosen),
    Escape: () => (list.hidden = true),
  }[event.key];
  if (action) {
    event.preventDefault();
    action();
  } else if (/^(Arrow|Home|End|Page)/.test(event.key)) {
    list.hidden = true;
  }
});
input.addEventListener("blur", () => (list.hidden = true));
input.addEventListener("click", () => (list.hidden = true));
list.addEventListener("mousedown", (event) => {
  event.preventDefault();
  const option = event.target.closest("li");
  if (option) accept(option);
});
form.addEventListener("submit", run);

const examples = form.querySelector("#examples");
examples.addEventListener("change", async () => {
  if (!examples.value) return;
  const response = await fetch(`queries/${encodeURIComponent(examples.value)}?view=sparql`);
  input.value = await response.text();
  colour();
  run();
});

const share = form.querySelector("#share");
share.addEventListener("click", async () => {
  history.replaceState(null, "", sharedAddress());
  // A page that is not served over https has no clipboard.
  const isCopied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
  share.textContent = isCopied ? "Copied" : "Copy the address bar";
  setTimeout(() => (share.textContent = "Copy link"), 2500);
});

examples.hidden = false;
share.hidden = false;
box.classList.add("live");
colour();
markError();
