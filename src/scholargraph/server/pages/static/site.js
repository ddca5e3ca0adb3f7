// Fetches slow panels, and adds the picker to fields that take a thing. Every page also works without it.

import { pickIn, root, searchIn } from "./picker.js";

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

// Keeps a form's empty fields out of the address.
function dropEmptyFields({ formData }) {
  const filled = [...formData].filter(([, value]) => value.trim());
  for (const name of new Set(formData.keys())) formData.delete(name);
  for (const [name, value] of filled) formData.append(name, value);
}

document.querySelectorAll("[data-fetch]").forEach(fetchPanel);
document.querySelectorAll("input[data-kind]").forEach(pickIn);
document.querySelectorAll('input[name="q"]').forEach(searchIn);
document.querySelectorAll("form.filters").forEach((form) => form.addEventListener("formdata", dropEmptyFields));
if (matchMedia("(max-width: 50rem)").matches) document.querySelector(".folds")?.removeAttribute("open");
