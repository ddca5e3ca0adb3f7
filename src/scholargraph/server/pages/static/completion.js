// Completes what is being typed in the editor: a keyword, a variable, a term, or a thing by its name.

import { Listbox, counted } from "./listbox.js";
import { root, thingFinder } from "./picker.js";
import { KEYWORDS, isInText } from "./sparql.js";

const MOST = 60;
// For each kind of word: how it ends before the caret, and how it goes on after it.
const WORDS = {
  name: [/<\p{L}[^<>{}?$="\n]{1,120}$/u, /^(?:[^<>\s]*>)?/],
  variable: [/[?$][\p{L}\d_]*$/u, /^[\p{L}\d_]*/u],
  prefixed: [/(?<![\w:<#-])(?:[a-z][\w-]*)?:[\w-]*$/i, /^[\w-]*/],
  bare: [/(?<![\w:<#@-])[a-z]\w+$/i, /^[\w:-]*/],
};

let vocabulary = { prefixes: {}, terms: [] };

function wordAtCaret({ value, selectionStart: caret }) {
  const start = caret && value.lastIndexOf("\n", caret - 1) + 1;
  const [before, after] = [value.slice(Math.max(start, caret - 2000), caret), value.slice(caret).split("\n", 1)[0]];
  if (isInText(before, before.length) && !/<https?:[^\s>]*$/.test(before)) return null;
  if ((value.slice(0, caret).match(/"""|'''/g)?.length ?? 0) % 2) return null; // in a string of several lines
  for (const [kind, [head, tail]] of Object.entries(WORDS)) {
    const typed = before.match(head)?.[0];
    if (typed) return { kind, typed, start: caret - typed.length, end: caret + after.match(tail)[0].length };
  }
  return null;
}

// The query's own prefixes come first, and replace ours of the same name.
function prefixesIn(text) {
  const own = [...text.matchAll(/PREFIX\s+([\w-]*):\s*<([^<>\s]*)>/gi)].map(([, name, iri]) => [name, iri]);
  return new Map([...own, ...Object.entries(vocabulary.prefixes), ...own]);
}

function termSuggestion([, uses, comment], label) {
  return { label, detail: [uses ? counted(uses, "use") : "", comment].filter(Boolean).join(" · ") };
}

// Keeps what has the part, with what begins with it first. The order is otherwise kept, so the most used lead.
function having(part, candidates, nameOf) {
  const place = (one) => nameOf(one).toLowerCase().indexOf(part.toLowerCase());
  return candidates.filter((one) => place(one) >= 0).sort((a, b) => Math.sign(place(a)) - Math.sign(place(b)));
}

function variables(text, { typed, start, end }) {
  const others = `${text.slice(0, start)} ${text.slice(end)}`.match(/\?[\p{L}\d_]+/gu) ?? [];
  return [...new Set(others)].filter((name) => name.startsWith(typed)).map((label) => ({ label }));
}

function prefixedTerms(text, { typed, start }) {
  const [prefix, part] = typed.split(":");
  const namespace = prefixesIn(text).get(prefix);
  if (!namespace) return [];
  const local = ([iri]) => iri.slice(namespace.length);
  const within = vocabulary.terms.filter((term) => term[0].startsWith(namespace) && /^[\w-]+$/.test(local(term)));
  const isClass = (term) => /^[A-Z]/.test(local(term));
  if (/\s(a|rdf:type)\s+$/.test(text.slice(Math.max(0, start - 40), start))) within.sort((a, b) => isClass(b) - isClass(a));
  return having(part, within, local).map((term) => termSuggestion(term, `${prefix}:${local(term)}`));
}

function bareWords(text, { typed }) {
  const begins = (word) => word.toLowerCase().startsWith(typed.toLowerCase());
  const prefixes = [...prefixesIn(text)];
  const local = (iri) => iri.match(/[\w-]*$/)[0];
  function written(iri) {
    const prefix = prefixes.find(([, namespace]) => namespace + local(iri) === iri);
    return prefix ? `${prefix[0]}:${local(iri)}` : `<${iri}>`;
  }
  return [
    ...KEYWORDS.filter(begins).map((label) => ({ label })),
    ...prefixes.filter(([name]) => begins(name)).map(([name, iri]) => ({ label: `${name}:`, detail: iri })),
    ...vocabulary.terms.filter(([iri]) => begins(local(iri))).map((term) => termSuggestion(term, written(term[0]))),
  ];
}

const findThings = thingFinder();

async function things(text, { typed }) {
  const name = typed.slice(1);
  if (/^(https?|urn):/.test(name)) {
    const terms = vocabulary.terms.filter(([iri]) => iri.startsWith(name));
    return terms.map((term) => termSuggestion(term, `<${term[0]}>`));
  }
  return (await findThings(name.trim()))?.map((hit) => ({ ...hit, inserted: `<${hit.iri}>` }));
}

const SUGGEST = { name: things, variable: variables, prefixed: prefixedTerms, bare: bareWords };

// `replace` puts text in place of a range of the input. `copy` has an element for each line, to stand under.
export function completeIn(input, copy, replace) {
  const listbox = new Listbox(input, "completions", ({ label, inserted }) => {
    const { start, end } = wordAtCaret(input);
    replace(inserted ?? label, start, end);
    if (label.endsWith(":")) queueMicrotask(complete);
  });
  const box = input.closest(".code");
  listbox.appendTo(box);

  async function complete() {
    const [text, word] = [input.value, wordAtCaret(input)];
    if (!word || word.kind === "name") listbox.close();
    const found = word && (await SUGGEST[word.kind](text, word));
    if (!found || input.value !== text) return;
    // A word that is whole needs no completing, and Enter must then begin a new line.
    const whole = text.slice(word.start, word.end);
    const isWhole = ({ label }) => label === whole || (KEYWORDS.includes(label) && label.toLowerCase() === whole.toLowerCase());
    if (found.some(isWhole)) return listbox.close();
    const before = text.slice(0, word.start).split("\n");
    const line = copy.children[before.length - 1];
    listbox.list.style.top = `${line.getBoundingClientRect().bottom - box.getBoundingClientRect().top}px`;
    listbox.list.style.left = `max(0px, min(${before.at(-1).length + 4}ch, 100% - 28rem))`;
    // Any variable is right as it is typed, so Enter must not change one.
    listbox.show(found.slice(0, MOST), word.kind === "variable" ? ["Tab"] : ["Enter", "Tab"]);
  }

  let isTyping = false;
  input.addEventListener("input", () => (isTyping ? complete() : listbox.close()));
  input.addEventListener("beforeinput", ({ inputType }) => {
    isTyping = ["insertText", "insertCompositionText", "deleteContentBackward"].includes(inputType);
  });
  input.addEventListener("input", () => (isTyping = false));
  input.addEventListener("click", () => listbox.close());
  input.addEventListener("keydown", (event) => {
    if (event.key === " " && event.ctrlKey) complete();
  });
  const { profile } = input.form.elements;
  const fetchTerms = () =>
    fetch(`${root}editor?view=terms${profile?.value ? `&profile=${profile.value}` : ""}`)
      .then((response) => response.json())
      .then((fetched) => {
        vocabulary = fetched;
        if (document.activeElement === input && input.value !== input.defaultValue) complete();
      })
      .catch(() => {}); // Keywords, variables and names are still completed.
  profile?.addEventListener("change", fetchTerms);
  fetchTerms();
  return listbox;
}
