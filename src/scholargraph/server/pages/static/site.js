// Fetches slow panels, and suggests things for a query's parameters. Every page also works without it.

const root = document.documentElement.dataset.root;

async function fetchPanel(waiting) {
  try {
    const response = await fetch(waiting.dataset.fetch, { headers: { "X-Root": root } });
    if (!response.ok) return;
    const html = await response.text();
    if (html.trim()) {
      waiting.outerHTML = html;
    } else {
      waiting.closest("section").remove();
    }
  } catch {
    // The link to the answer stays.
  }
}

// A browser shows only the options whose text contains what was typed, so add that where it is lacking.
function optionText(label, value) {
  if (label?.toLowerCase().includes(value.toLowerCase())) return label;
  return `${label} (${value})`;
}

// Offers search hits as the user types in a parameter's field.
function suggestFor(input) {
  const list = document.createElement("datalist");
  list.id = `suggestions-${input.name}`;
  input.after(list);
  input.setAttribute("list", list.id);
  let timer;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    const value = input.value;
    const chosen = "several" in input.dataset ? value.match(/^(\s*https?:\S+\s)*/)[0] : "";
    const typed = value.slice(chosen.length).trim();
    if (typed.length < 2 || /^https?:/.test(typed)) return;
    timer = setTimeout(async () => {
      const asked = new URLSearchParams({ q: `${typed}*`, kind: input.dataset.kind, format: "json" });
      const hits = await fetch(`${root}search?${asked}`).then((response) => response.json(), () => []);
      if (input.value !== value) return;
      const toOption = (hit) => new Option(optionText(hit.label, value), chosen + hit.iri);
      list.replaceChildren(...hits.slice(0, 8).map(toOption));
    }, 150);
  });
}

document.querySelectorAll("[data-fetch]").forEach(fetchPanel);
document.querySelectorAll("input[data-kind]").forEach(suggestFor);
