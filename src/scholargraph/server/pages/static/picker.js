// Finds a thing by its name: in a form's field, in the search box and in the editor.

import { Listbox, counted, element } from "./listbox.js";

export const root = document.documentElement.dataset.root;

const PAUSE_MS = 150;

// Makes a function from a name to its suggestions. One call cancels the last, which then gives null.
export function thingFinder({ kind = "", role = "" } = {}) {
  let latest;
  return async (name) => {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    if (name.length < 2) return [];
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    const asked = new URLSearchParams({ q: `${name}*`, kind, role, limit: 8, format: "json" });
    try {
      const hits = await (await fetch(`${root}search?${asked}`, { signal })).json();
      return hits.map((hit) => ({ ...hit, label: hit.label ?? hit.iri, detail: described(hit) }));
    } catch {
      return signal.aborted ? null : []; // The name can still be sent as it is.
    }
  };
}

function described({ type, country, works, detail }) {
  return [type, country, works === null ? "" : counted(works, "work"), detail].filter(Boolean).join(" · ");
}

function suggestIn(input, accept) {
  Object.assign(input, { role: "combobox", autocomplete: "off" });
  const listbox = new Listbox(input, null, accept);
  const find = thingFinder(input.dataset);
  // The list must stand outside the label, or it would be read as part of the field's name.
  const inner = input.closest("label") ?? input;
  const wrapper = element("div", "", "picker");
  inner.replaceWith(wrapper);
  wrapper.append(inner);
  listbox.appendTo(wrapper);
  async function suggest() {
    const found = await find(input.value.trim());
    if (!found) return;
    listbox.show(found);
    // Keep it on the screen, since it may be wider than its field.
    const beyond = wrapper.getBoundingClientRect().left + listbox.list.offsetWidth + 8;
    listbox.list.style.left = `${Math.min(0, document.documentElement.clientWidth - beyond)}px`;
  }
  input.addEventListener("input", suggest);
  input.addEventListener("keydown", (event) => {
    if (event.key === "ArrowDown" && listbox.list.hidden) suggest();
  });
}

// The field shows the chosen thing's name, and a hidden one sends its IRI. Typed text is sent as it is.
export function pickIn(input) {
  const sent = Object.assign(document.createElement("input"), { type: "hidden", name: input.name, value: input.value });
  input.removeAttribute("name");
  input.value = input.dataset.name || input.value;
  input.addEventListener("input", () => (sent.value = input.value));
  suggestIn(input, (hit) => {
    input.value = hit.label;
    sent.value = hit.iri;
  });
  input.after(sent);
}

export function searchIn(input) {
  suggestIn(input, (hit) => location.assign(root + hit.page));
}
