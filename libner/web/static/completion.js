// Offers names under each input that has data-complete, as an ARIA combobox.
// With data-adds, choosing one adds it to the search; otherwise it fills the input.

const LONGEST_NAME = 5; // words

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// As type_style in labels.py.
function typeStyle(type) {
  if (["PER", "LOC", "ORG", "MISC"].includes(type)) return type;
  return `other-${[...type].reduce((sum, sign) => sum + sign.codePointAt(0), 0) % 5}`;
}

// The search's earlier words stay, unless they are what is being completed.
function earlierWords(input) {
  const [earlier, typed] = [input.dataset.words, input.value].map((text) => text.trim().toLowerCase());
  return typed.startsWith(earlier) || earlier.startsWith(typed) ? "" : input.dataset.words;
}

// A name's count is that of the whole index, and so not what a narrower search would give.
function note(input, name, words) {
  if (words) return element("span", "faint", `with “${words}”`);
  const keys = [...new URL(input.dataset.adds ?? "/", location.href).searchParams.keys()];
  const isWhole = keys.every((key) => ["sort", "view"].includes(key));
  return element("span", "count", isWhole ? name.documents.toLocaleString("en") : "");
}

for (const input of document.querySelectorAll("input[data-complete]")) {
  const list = element("ul", "", "");
  let names = [], words = "", active = -1, timer, request;
  list.id = `${input.id}-names`;
  list.setAttribute("role", "listbox");
  list.setAttribute("aria-label", "Names");
  input.after(list);
  input.autocomplete = "off";
  input.setAttribute("role", "combobox");
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", list.id);

  function activate(at) {
    active = at;
    [...list.children].forEach((option, n) => option.setAttribute("aria-selected", n === at));
    input.setAttribute("aria-activedescendant", list.children[at]?.id ?? "");
  }

  function show(found) {
    clearTimeout(timer);
    request?.abort();
    names = found;
    list.replaceChildren(...names.map((name, at) => {
      const option = element("li", "", "");
      option.id = `${list.id}-${at}`;
      option.setAttribute("role", "option");
      option.append(
        element("span", `type ${typeStyle(name.type)}`, name.type),
        element("span", "", name.name),
        note(input, name, words),
      );
      option.addEventListener("click", () => choose(name));
      return option;
    }));
    list.hidden = !names.length;
    input.setAttribute("aria-expanded", !list.hidden);
    activate(-1);
  }

  function choose(name) {
    const value = `${name.type}:${name.name}`;
    show([]);
    if (!input.dataset.adds) {
      input.value = value;
      return;
    }
    const url = new URL(input.dataset.adds, location.href);
    if (words) url.searchParams.set("q", words);
    url.searchParams.append("entity", value);
    location.assign(url);
  }

  async function beginningWith(prefix) {
    const url = new URL(input.dataset.complete, location.href);
    url.searchParams.set("prefix", prefix);
    const response = await fetch(url, { signal: request.signal });
    return response.ok ? (await response.json()).entities : [];
  }

  // In a search, a name may follow other words: "voyage darw".
  async function lookUp() {
    const typed = input.value.trim().split(/\s+/);
    const canFollow = (at) => input.dataset.adds && typed.length - at <= LONGEST_NAME;
    request = new AbortController();
    try {
      for (const at of typed.keys()) {
        const prefix = typed.slice(at).join(" ");
        const found = !at || (canFollow(at) && prefix.length > 1) ? await beginningWith(prefix) : [];
        if (!found.length) continue;
        if (input.dataset.adds) words = typed.slice(0, at).join(" ") || earlierWords(input);
        return show(found);
      }
      show([]);
    } catch (error) {
      if (error.name !== "AbortError") show([]);
    }
  }

  input.addEventListener("input", () => {
    if (input.value.trim().length < 2) return show([]);
    clearTimeout(timer);
    request?.abort();
    activate(-1);
    timer = setTimeout(lookUp, 120);
  });
  input.addEventListener("keydown", (event) => {
    if (!names.length || event.isComposing) return;
    if (event.key === "ArrowDown") activate((active + 1) % names.length);
    else if (event.key === "ArrowUp") activate((active > 0 ? active : names.length) - 1);
    else if (event.key === "Enter" && active >= 0) choose(names[active]);
    else if (event.key === "Escape") show([]);
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", () => show([]));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
  show([]);
}
