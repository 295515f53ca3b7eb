// Marks the names of one sentence, by mouse, finger or keys. The form's field `names` holds them.

const form = document.getElementById("sentence");

function start() {
  const line = form.querySelector(".pieces"), field = form.elements.names;
  const pieces = [...line.querySelectorAll("[role=button]")];
  const buttons = [...form.querySelectorAll(".types button")];
  const styles = new Map(buttons.map((button) => [button.value, button.dataset.style]));
  const bounds = pieces.map((piece) => [Number(piece.dataset.start), Number(piece.dataset.end)]);
  let names = [...field.value.matchAll(/(\d+)-(\d+):([^,]+)/g)].map(([, from, to, type]) => (
    { from: Number(from), to: Number(to), type }));
  let cursor = 0, anchor = null; // what is selected lies between the two
  let draggedFrom = null, awaitsLastWord = false;

  const overlaps = (name, from, to) => name.from < to && from < name.to;
  const nameAt = (at) => names.find((name) => overlaps(name, ...bounds[at]));
  const selection = () => [
    bounds[Math.min(anchor ?? cursor, cursor)][0], bounds[Math.max(anchor ?? cursor, cursor)][1]];
  const say = (text) => { document.getElementById("said").textContent = text; };

  function paint(element, from, to, name) {
    const [first, last] = selection(), isSelected = anchor !== null && first <= from && to <= last;
    element.className = `${name ? `name ${styles.get(name.type)}` : ""} ${isSelected ? "selected" : ""}`;
    return isSelected;
  }

  function draw(preventScroll = false) {
    pieces.forEach((piece, at) => {
      const name = nameAt(at), gap = piece.previousElementSibling;
      piece.ariaPressed = paint(piece, ...bounds[at], name);
      piece.ariaLabel = name ? `${piece.textContent}, ${name.type}` : null;
      piece.tabIndex = at === cursor ? 0 : -1;
      if (name && (at + 1 === pieces.length || nameAt(at + 1) !== name)) piece.dataset.type = name.type;
      else delete piece.dataset.type;
      if (at && gap !== pieces[at - 1]) {
        paint(gap, bounds[at - 1][0], bounds[at][1], nameAt(at - 1) === name && name);
      }
    });
    pieces[cursor].focus({ preventScroll });
  }

  // A word of a name stands for the whole name.
  function select(at) {
    const name = nameAt(at), isOwn = (_, other) => nameAt(other) === name;
    [anchor, cursor] = name ? [pieces.findIndex(isOwn), pieces.findLastIndex(isOwn)] : [at, at];
  }

  function mark(type) {
    if (anchor === null) return say("Select some words first.");
    const [from, to] = selection();
    const words = [...line.querySelectorAll(".selected")].map((one) => one.textContent).join("");
    names = names.filter((name) => !overlaps(name, from, to));
    if (type) names = [...names, { from, to, type }].sort((one, other) => one.from - other.from);
    field.value = names.map((name) => `${name.from}-${name.to}:${name.type}`).join();
    say(`“${words}” is ${type || "no name"}.`);
    [cursor, anchor, awaitsLastWord] = [Math.max(anchor, cursor), null, false];
    draw();
  }

  function move(step, isSelecting) {
    const within = (at) => Math.max(0, Math.min(pieces.length - 1, at));
    if (isSelecting) [anchor, cursor] = [anchor ?? cursor, within(cursor + step)];
    else select(within((step > 0 ? Math.max : Math.min)(anchor ?? cursor, cursor) + step));
  }

  function goToName(step) {
    const isFurther = (_, at) => nameAt(at) && (anchor === null
      ? (at - cursor) * step >= 0 : (at - cursor) * step > 0 && nameAt(at) !== nameAt(cursor));
    const found = step > 0 ? pieces.findIndex(isFurther) : pieces.findLastIndex(isFurther);
    if (found >= 0) select(found);
  }

  function press(at, isExtending) {
    const isSecond = anchor !== null && (isExtending || awaitsLastWord);
    if (isSecond) cursor = at;
    else select(at);
    awaitsLastWord = !isSecond && !nameAt(at);
    draw();
  }

  line.addEventListener("mousedown", (event) => {
    const at = pieces.indexOf(event.target);
    if (at < 0 || event.button) return;
    event.preventDefault(); // or the focus would leave the cursor
    draggedFrom = at;
    press(at, event.shiftKey);
  });
  line.addEventListener("mouseover", (event) => {
    const at = pieces.indexOf(event.target);
    if (draggedFrom === null || at < 0 || !event.buttons) return;
    [anchor, cursor, awaitsLastWord] = [draggedFrom, at, false];
    draw();
  });
  document.addEventListener("mouseup", () => { draggedFrom = null; });
  // Speech control and screen readers click without a mouse.
  line.addEventListener("click", (event) => {
    if (!event.detail && pieces.includes(event.target)) press(pieces.indexOf(event.target), false);
  });
  for (const button of buttons) button.addEventListener("click", () => mark(button.value));

  line.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const onward = line.matches(":dir(rtl)") ? -1 : 1;
    const digit = /^(?:Digit|Numpad)?(\d)$/, [, number] = digit.exec(event.key) ?? digit.exec(event.code) ?? [];
    const marking = (type) => () => {
      if (anchor === null) select(cursor);
      draw();
      mark(type);
    };
    const act = {
      ArrowRight: () => move(onward, event.shiftKey),
      ArrowLeft: () => move(-onward, event.shiftKey),
      End: () => move(pieces.length, event.shiftKey),
      Home: () => move(-pieces.length, event.shiftKey),
      ArrowDown: () => goToName(1),
      ArrowUp: () => goToName(-1),
      " ": () => select(cursor),
      Escape: () => { anchor = null; },
      Delete: marking(""),
      Backspace: marking(""),
      // A key that is held down approves nothing.
      Enter: () => event.repeat || form.querySelector(".main").click(),
    }[event.key] ?? (number < buttons.length && marking(buttons.at(number - 1).value));
    if (!act) return;
    event.preventDefault();
    awaitsLastWord = false;
    act();
    draw();
  });

  form.querySelector(".keys").hidden = false;
  draw(true);
}

if (form) start();
