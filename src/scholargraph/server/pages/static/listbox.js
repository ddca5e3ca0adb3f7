// A list of suggestions below a text field, as in ARIA's combobox pattern. The focus stays in the field.

export function element(name, text, className = "") {
  return Object.assign(document.createElement(name), { textContent: text, className });
}

export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

let lists = 0;

// Each suggestion has a `label` and a `detail`. `accept` is called with the one that the user takes.
export class Listbox {
  #field;
  #accept;
  #suggestions = [];
  #quickKeys = [];
  #active = -1;
  #announcement = Object.assign(element("span", "", "unseen"), { ariaLive: "polite" });

  constructor(field, id, accept) {
    this.#field = field;
    this.#accept = accept;
    this.list = Object.assign(element("ul", "", "suggestions"), {
      id: id ?? `suggestions-${++lists}`,
      role: "listbox",
      ariaLabel: "Suggestions",
      tabIndex: -1,
    });
    field.setAttribute("aria-controls", this.list.id);
    field.ariaAutoComplete = "list";
    field.addEventListener("keydown", (event) => this.#press(event));
    field.addEventListener("blur", () => this.close());
    this.list.addEventListener("mousedown", (event) => event.preventDefault()); // which would move the focus
    this.list.addEventListener("click", (event) => {
      const option = event.target.closest("li");
      if (option) this.#take([...this.list.children].indexOf(option));
    });
    this.close();
  }

  appendTo(parent) {
    parent.append(this.list, this.#announcement);
  }

  // `quickKeys` take the first suggestion before any is chosen. Other keys keep their usual meaning until then.
  show(suggestions, quickKeys = []) {
    if (!suggestions.length || document.activeElement !== this.#field) return this.close();
    this.#suggestions = suggestions;
    this.list.replaceChildren(
      ...suggestions.map(({ label, detail }, index) => {
        const option = Object.assign(element("li", label), { id: `${this.list.id}-${index}`, role: "option" });
        option.append(element("small", detail ?? ""));
        return option;
      }),
    );
    this.#setOpen(true);
    this.#announcement.textContent = counted(suggestions.length, "suggestion");
    this.#quickKeys = quickKeys;
    this.#activate(quickKeys.includes("Enter") ? 0 : -1);
  }

  close() {
    this.#setOpen(false);
    this.#activate(-1);
  }

  #setOpen(isOpen) {
    this.list.hidden = !isOpen;
    if (this.#field.role === "combobox") this.#field.ariaExpanded = isOpen;
  }

  #activate(index) {
    this.#active = index;
    [...this.list.children].forEach((option, place) => (option.ariaSelected = place === index));
    const option = this.list.children[index];
    if (!option) return this.#field.removeAttribute("aria-activedescendant");
    this.#field.setAttribute("aria-activedescendant", option.id);
    option.scrollIntoView({ block: "nearest" });
  }

  #take(index) {
    this.#accept(this.#suggestions[index]);
    this.close();
  }

  #press(event) {
    if (this.list.hidden || event.ctrlKey || event.metaKey || event.isComposing) return;
    const count = this.#suggestions.length;
    if (event.key === "ArrowDown") {
      this.#activate((this.#active + 1) % count);
    } else if (event.key === "ArrowUp") {
      this.#activate((Math.max(this.#active, 0) + count - 1) % count);
    } else if ((this.#active >= 0 ? ["Enter", "Tab"] : this.#quickKeys).includes(event.key)) {
      this.#take(Math.max(this.#active, 0));
    } else if (event.key === "Escape") {
      this.close();
    } else {
      if (/^(Arrow|Home|End|Page)/.test(event.key)) this.close();
      return;
    }
    event.preventDefault();
  }
}
