// The reader's place: the bar, the citation and the page's image follow it. Places are offsets in
// the document's text, counted in code points.

import { Facsimile } from "./facsimile.js";

const READING_LINE = 0.35; // of the screen's height; #here is scrolled to it

const $ = (selector) => document.querySelector(selector);
const reader = $(".reader"), bar = $(".bar"), text = $("article.text"), pane = $(".facsimile");
const paragraphs = [...text.children], leaves = [...text.querySelectorAll(".leaf")];
const steps = JSON.parse(bar.dataset.steps);
const facsimile = pane && new Facsimile(pane, pickedOnImage);
const startOf = (element) => Number(element.dataset.start);
const addressWith = (field) => `${bar.dataset.address}${field}#here`;

let chosen = Number(bar.dataset.place), place, waiting;

function offsetAt(x, y) {
  const caret = document.caretPositionFromPoint?.(x, y);
  const paragraph = caret?.offsetNode.parentElement?.closest(".text > p");
  if (!paragraph) return null;
  const before = new Range();
  before.setStart(paragraph, 0);
  before.setEnd(caret.offsetNode, caret.offset);
  return startOf(paragraph) + [...before.toString()].length;
}

/** Null if that is in another part. */
function rangeOf(start, end) {
  const paragraph = paragraphs.findLast((one) => startOf(one) <= start);
  if (!paragraph) return null;
  const range = new Range(), nodes = document.createTreeWalker(paragraph, NodeFilter.SHOW_TEXT);
  let at = startOf(paragraph);
  while (at < end && nodes.nextNode()) {
    const node = nodes.currentNode, letters = [...node.data];
    const units = (offset) => letters.slice(0, offset - at).join("").length;
    if (at <= start && start < at + letters.length) range.setStart(node, units(start));
    if (start < at + letters.length) range.setEnd(node, units(end));
    at += letters.length;
  }
  return range.collapsed ? null : range;
}

function isInView(range) {
  const { top, bottom } = range.getBoundingClientRect(), cover = pane?.getBoundingClientRect();
  const isCovered = cover && cover.left <= text.getBoundingClientRect().left + 1;
  return top >= bar.getBoundingClientRect().bottom && bottom <= (isCovered ? cover.top : innerHeight);
}

function bringIntoView(range) {
  if (!isInView(range)) scrollBy(0, range.getBoundingClientRect().top - READING_LINE * innerHeight);
}

/** At the end of the text, the image beside it would be pushed out under the bar. */
function keepImageInView() {
  if (!pane?.open || getComputedStyle(pane).position !== "sticky") return;
  const hidden = bar.getBoundingClientRect().bottom - pane.getBoundingClientRect().top;
  if (hidden > 0) scrollBy(0, -hidden);
}

/** What was chosen, while it can be seen, or else what is being read. */
function placeInView() {
  const range = rangeOf(chosen, chosen + 1);
  if (range && isInView(range)) return chosen;
  const line = READING_LINE * innerHeight + 8, { left, width } = text.getBoundingClientRect();
  const paragraph = paragraphs.find((one) => one.getBoundingClientRect().bottom > line) ?? paragraphs.at(-1);
  return offsetAt(left + width / 2, line) ?? startOf(paragraph);
}

async function moveTo(offset) {
  place = offset;
  const isPaged = offset < Number(bar.dataset.pagesEnd || Infinity);
  const leaf = isPaged ? leaves.findLast((one) => startOf(one) <= offset)?.dataset : null;
  $(".where").textContent = leaf?.page ?? bar.dataset.part;
  const { source, link } = $(".citation").dataset;
  $(".citation").textContent = leaf ? `${source}, ${leaf.cited}. ${link}?page=${leaf.number}#here` : `${source}. ${link}?at=${offset}#here`;
  if ($(".clear")) $(".clear").search = `near=${offset}`;
  if (leaf && pane?.open) await facsimile.show(Number(leaf.number), leaf.page, "image" in leaf);
}

function countFrom(offset) {
  const own = steps.slice(1, -1), at = own.findIndex(([, start]) => start === offset);
  if (at < 0) return;
  $(".counter .ordinal")?.replaceChildren(`${own[at][0].toLocaleString("en")} of `);
  $("[data-step=previous]").href = addressWith(`at=${steps[at][1]}`);
  $("[data-step=next]").href = addressWith(`at=${steps[at + 2][1]}`);
}

async function choose(offset, movesImage = true) {
  chosen = offset;
  const element = rangeOf(offset, offset + 1)?.startContainer.parentElement;
  const mention = element?.closest(".mention"), match = element?.closest("mark")?.dataset.start;
  for (const one of text.querySelectorAll(".chosen")) one.classList.remove("chosen");
  for (const one of match ? text.querySelectorAll(`mark[data-start="${match}"]`) : [mention]) one?.classList.add("chosen");
  countFrom(Number(match));
  const name = mention && Object.assign(document.createElement("a"), { href: mention.href, textContent: mention.title });
  $(".chosen-name")?.replaceChildren(name ?? "");
  await moveTo(offset);
  if (pane?.open && chosen === offset) facsimile.point(offset, movesImage);
}

/** Without loading the page anew, if the place is in this part. */
function goTo(start, end, movesImage) {
  const range = rangeOf(start, end), address = addressWith(`at=${start}`);
  if (!range) return location.assign(address);
  $("#here")?.removeAttribute("id");
  history.replaceState(null, "", address);
  bringIntoView(range);
  keepImageInView();
  choose(start, movesImage);
  return range;
}

function pickedOnImage({ start, end }) {
  const range = goTo(start, end, false);
  if (range && !text.querySelector(".chosen")) {
    getSelection().removeAllRanges();
    getSelection().addRange(range);
  }
}

for (const link of bar.querySelectorAll("[data-step]")) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const start = Number(new URL(link.href).searchParams.get("at"));
    if (!rangeOf(start, start + 1)) sessionStorage.setItem("step", link.dataset.step);
    goTo(start, start + 1, true);
  });
}

for (const form of bar.querySelectorAll("form")) {
  form.addEventListener("submit", (event) => {
    const { find, near } = form.elements, next = $("[data-step=next]");
    near.value = place;
    if (!find || !next || !find.value || find.value !== find.defaultValue) return;
    event.preventDefault();
    next.click();
  });
}

$(".cite button").hidden = false;
$(".cite button").addEventListener("click", async () => {
  getSelection().selectAllChildren($(".citation"));
  // A site on plain HTTP has no clipboard.
  const isCopied = await navigator.clipboard?.writeText($(".citation").textContent).then(() => true, () => false);
  $(".cite [role=status]").textContent = isCopied ? "Copied." : "It is selected: copy it from here.";
});
$(".cite").addEventListener("toggle", () => $(".cite [role=status]").replaceChildren());

if (pane) {
  text.addEventListener("click", (event) => {
    const mention = event.target.closest(".mention");
    if (!pane.open || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (!mention) {
      const offset = getSelection().isCollapsed ? offsetAt(event.clientX, event.clientY) : null;
      if (offset !== null) choose(offset);
    } else if (!mention.matches(".chosen, :has(.chosen)") && !facsimile.window.hidden) { // a second click follows the link
      event.preventDefault();
      choose(startOf(mention));
    }
  });
  text.addEventListener("focusin", ({ target }) => target.matches(".mention:focus-visible") && choose(startOf(target)));
  pane.addEventListener("toggle", () => place !== undefined && moveTo(place));
}

new ResizeObserver(() => reader.style.setProperty("--bar", `${bar.offsetHeight}px`)).observe(bar);
addEventListener("scroll", () => {
  clearTimeout(waiting);
  waiting = setTimeout(() => moveTo(placeInView()), 120);
});

const isFresh = performance.getEntriesByType("navigation")[0]?.type === "navigate";
if (isFresh && !location.hash && location.search && !location.search.includes("part=")) $("#here")?.scrollIntoView();
("isSent" in bar.dataset ? choose : moveTo)(chosen).then(() => isFresh && keepImageInView());
// After a step into another part, the next key press takes another step.
addEventListener("load", () => {
  $(`[data-step="${sessionStorage.getItem("step")}"]`)?.focus({ preventScroll: true });
  sessionStorage.removeItem("step");
});
