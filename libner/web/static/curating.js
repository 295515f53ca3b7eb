// Keys for the queue of suggestions. They act only while the focus is in it.

const queue = document.querySelector("ol.queue");

function moveTo(row) {
  document.getElementById("here")?.removeAttribute("id");
  row.id = "here";
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

if (queue?.children.length) {
  document.querySelector(".keys").hidden = false;
  if (!document.querySelector("[autofocus]")) {
    document.getElementById("here").focus({ preventScroll: true });
  }

  queue.addEventListener("focusin", (event) => {
    document.getElementById("here")?.removeAttribute("id");
    event.target.closest(".queue > li").id = "here";
  });
  queue.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !/^[a-z\d]$/i.test(event.key)) return;
    const row = event.target.closest(".queue > li"), key = event.key.toLowerCase();
    const neighbour = { s: row.nextElementSibling, b: row.previousElementSibling }[key];
    if (neighbour) moveTo(neighbour);
    else if (event.repeat) return; // a key that is held down corrects nothing
    else if (key === "b" && queue.dataset.before) location.assign(queue.dataset.before);
    else if (key === "u") document.querySelector("[role=status] button")?.click();
    else row.querySelector(`[data-key~="${key}"]`)?.click();
  });
}
