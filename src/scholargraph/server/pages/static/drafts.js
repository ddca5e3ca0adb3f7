// Keeps the editor's text in the browser: the draft of each entry in the tab's history, and the earlier queries.

const MOST_EARLIER = 50;
const MOST_CHARACTERS = 2_000_000; // of a browser's five million

// A browser may forbid storage, or have none left. The editor then works without.
function read(storage, key) {
  try {
    return JSON.parse(window[storage].getItem(`${location.pathname} ${key}`));
  } catch {
    return null;
  }
}

function write(storage, key, value) {
  try {
    window[storage].setItem(`${location.pathname} ${key}`, JSON.stringify(value));
  } catch {
    // See above.
  }
}

function entry() {
  if (!history.state?.entry) history.replaceState({ entry: `${Date.now()} ${Math.random()}` }, "");
  return history.state.entry;
}

export const draft = () => read("sessionStorage", entry());
export const lastDraft = () => read("localStorage", "draft");
export const earlier = () => read("localStorage", "earlier") ?? [];

export function keepDraft(text) {
  write("sessionStorage", entry(), text);
  if (text !== null) write("localStorage", "draft", text);
}

export function remember(text) {
  if (!text?.trim()) return;
  let room = MOST_CHARACTERS;
  const all = [{ text, time: Date.now() }, ...earlier().filter((one) => one.text !== text)];
  write("localStorage", "earlier", all.slice(0, MOST_EARLIER).filter((one) => (room -= one.text.length) > 0));
}
