// Colours, completion and running in place, on top of a form that works without them.

const form = document.querySelector("#editor");
const box = form.querySelector(".code");
const input = box.querySelector("textarea");
const copy = box.querySelector("pre");
const list = box.querySelector("#completions");
const result = document.querySelector("#result");
const terms = Object.entries(JSON.parse(form.dataset.terms));

const KEYWORDS = `a as asc ask avg base bind bound by coalesce concat construct contains count desc describe distinct
  exists false filter from graph group group_concat having if in iri lateral lcase limit max min minus named not offset
  optional order prefix reduced regex replace round sample select service silent str strlen strstarts sum true ucase
  undef union values where`.split(/\s+/);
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
  copy.replaceChildren(...input.value.split("\n").map(colouredLine));
}

function markError() {
  const number = Number(result.querySelector("[data-line]")?.dataset.line);
  const line = number && copy.children[Math.min(number, copy.children.length) - 1];
  if (line) line.className = "wrong";
}

function typedTerm() {
  return input.value.slice(0, input.selectionStart).match(/(?<![\w?$<#:-])[a-z]+:\w*$/i)?.[0];
}

function complete() {
  const typed = typedTerm() ?? "";
  const [prefix, part] = typed.toLowerCase().split(":");
  const place = (name) => name.toLowerCase().indexOf(part, prefix.length + 1);
  const found = terms
    .filter(([name]) => typed && name.startsWith(`${prefix}:`) && place(name) > 0)
    .sort(([a], [b]) => place(a) - place(b) || a.length * !!part - b.length * !!part);
  list.hidden = !found.length || found[0][0] === typed;
  list.replaceChildren(
    ...found.map(([name, comment], index) => {
      const option = Object.assign(element("li", name), { id: `completion-${index}`, role: "option" });
      option.dataset.term = name;
      option.append(element("small", comment));
      return option;
    }),
  );
  if (list.hidden) return input.removeAttribute("aria-activedescendant");
  const before = input.value.slice(0, input.selectionStart).split("\n");
  const line = copy.children[before.length - 1];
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
  const { signal } = (running = new AbortController());
  list.hidden = true;
  result.ariaBusy = true;
  const body = new URLSearchParams([...new FormData(form), ["view", "result"]]);
  try {
    const response = await fetch(form.action, { method: "POST", body, signal });
    const text = await response.text();
    if (response.headers.get("content-type").startsWith("text/html")) result.innerHTML = text;
    else result.replaceChildren(element("p", text, "notice alarm"));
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
  } else if (/^(Arrow|Home|End|Page)/.test(event.key)) list.hidden = true;
});
for (const name of ["blur", "click"]) input.addEventListener(name, () => (list.hidden = true));
list.addEventListener("mousedown", (event) => {
  event.preventDefault();
  const option = event.target.closest("li");
  if (option) accept(option);
});
form.addEventListener("submit", run);

const examples = form.querySelector("#examples");
examples.addEventListener("change", async () => {
  if (!examples.value) return;
  input.value = await (await fetch(`queries/${encodeURIComponent(examples.value)}?view=sparql`)).text();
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

examples.hidden = share.hidden = false;
box.classList.add("live");
colour();
markError();
