// A page's image, with zoom, and with boxes round its names and matches.

const SVG = "http://www.w3.org/2000/svg";
const MOST_ZOOM = 12, ZOOM_STEP = 1.5;
const LEGIBLE = 13; // pixels of a line's height

const holds = (box, x, y) => box.x <= x && x <= box.x + box.width && box.y <= y && y <= box.y + box.height;

export class Facsimile {
  /** `onPick` gets the name, match or word that is clicked, as `{ start, end }`. */
  constructor(pane, onPick) {
    this.pane = pane;
    this.window = pane.querySelector(".window");
    this.sheet = pane.querySelector(".sheet");
    this.image = pane.querySelector("img");
    this.overlay = this.sheet.appendChild(document.createElementNS(SVG, "svg"));
    this.overlay.setAttribute("aria-hidden", "true");
    this.zoom = 1;
    for (const button of pane.querySelectorAll("[data-zoom]")) {
      button.hidden = false;
      button.addEventListener("click", () => this.step(button.dataset.zoom));
    }
    this.window.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey) this.step(event.key);
    });
    this.window.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoomTo(this.zoom * Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 100), event);
    }, { passive: false });
    this.followPinch();
    this.followDrag();
    this.overlay.addEventListener("click", (event) => {
      const picked = !this.wasDragged && this.thingAt(event);
      if (picked) onPick(picked);
    });
  }

  step(key) {
    const factor = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP, 0: 0 }[key];
    if (factor !== undefined) this.zoomTo(this.zoom * factor);
  }

  /** The point, or else the middle of the window, stays where it is. */
  zoomTo(zoom, point) {
    const frame = this.window.getBoundingClientRect(), before = this.sheet.getBoundingClientRect();
    const x = point?.clientX ?? frame.left + frame.width / 2, y = point?.clientY ?? frame.top + frame.height / 2;
    zoom = Math.max(1, Math.min(MOST_ZOOM, zoom));
    const growth = zoom / this.zoom - 1;
    this.zoom = zoom;
    this.sheet.style.width = `${100 * zoom}%`;
    this.window.scrollBy((x - before.left) * growth, (y - before.top) * growth);
    this.sharpen();
  }

  /** The larger picture takes the smaller one's place once it has come. */
  async sharpen() {
    const { page, image } = this, needed = this.sheet.clientWidth * devicePixelRatio;
    if (this.zoom === 1 || this.sharpened === page || needed < 1.2 * image.naturalWidth) return;
    this.sharpened = page;
    const larger = Object.assign(new Image(), { src: `${this.pane.dataset.images}${page}.jpg?size=full` });
    await larger.decode().then(() => { if (page === this.page) image.src = larger.src; }, () => {});
  }

  followPinch() {
    let spread;
    const pinch = (event) => {
      if (event.touches.length !== 2) return;
      const [a, b] = event.touches, now = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
      const middle = { clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2 };
      if (event.type === "touchmove") this.zoomTo(this.zoom * now / spread, middle);
      spread = now;
      if (event.cancelable) event.preventDefault();
    };
    for (const kind of ["touchstart", "touchmove"]) this.window.addEventListener(kind, pinch, { passive: false });
  }

  followDrag() {
    let from, last;
    this.overlay.addEventListener("pointerdown", (event) => {
      this.wasDragged = false;
      from = last = event;
      if (event.pointerType === "mouse" && event.button === 0) this.overlay.setPointerCapture(event.pointerId);
    });
    this.overlay.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "mouse" || !this.overlay.hasPointerCapture(event.pointerId)) return;
      this.wasDragged ||= Math.hypot(event.clientX - from.clientX, event.clientY - from.clientY) > 4;
      this.window.scrollBy(last.clientX - event.clientX, last.clientY - event.clientY);
      last = event;
    });
  }

  thingAt(event) {
    const { left, top, width, height } = this.overlay.getBoundingClientRect();
    const x = (event.clientX - left) / width, y = (event.clientY - top) / height;
    return this.things.find((thing) => thing.boxes.some((box) => holds(box, x, y)));
  }

  draw(thing, className) {
    const group = this.overlay.appendChild(document.createElementNS(SVG, "g"));
    group.setAttribute("class", className);
    if (thing.name) group.appendChild(document.createElementNS(SVG, "title")).textContent = `${thing.name} (${thing.type})`;
    for (const box of thing.boxes) {
      const rect = group.appendChild(document.createElementNS(SVG, "rect"));
      for (const side of ["x", "y", "width", "height"]) rect.setAttribute(side, `${100 * box[side]}%`);
    }
    return group;
  }

  /** Resolves when the page is drawn, or is known to have no image. */
  show(page, label, hasImage) {
    if (page === this.page) return this.loading;
    this.page = page;
    this.things = [];
    this.sharpened = null;
    this.overlay.replaceChildren();
    this.pane.querySelector(".shown-page").textContent = label;
    const numbers = JSON.parse(this.pane.dataset.pages);
    for (const link of this.pane.querySelectorAll("[data-turn]")) {
      const number = numbers[numbers.indexOf(page) + Number(link.dataset.turn)];
      link.hidden = !number;
      link.href = `${this.pane.dataset.turnTo}page=${number}#here`;
    }
    this.image.alt = `The image of ${label}`;
    return (this.loading = this.load(page, hasImage));
  }

  async load(page, hasImage) {
    const { images, boxes, sought } = this.pane.dataset;
    let found;
    if (hasImage) {
      this.image.src = `${images}${page}.jpg`;
      const placed = fetch(`${boxes}${page}?${sought}`).then((reply) => reply.ok && reply.json());
      [found] = await Promise.all([placed, this.image.decode()]).catch(() => []);
    }
    if (page !== this.page) return;
    this.window.hidden = !found;
    this.pane.querySelector(".notice").hidden = Boolean(found);
    if (!found) return;
    const words = found.words.map(([start, end, x, y, width, height]) => ({ start, end, boxes: [{ x, y, width, height }] }));
    this.things = [...found.matches, ...found.mentions, ...words];
    for (const mention of found.mentions) this.draw(mention, mention.style);
    for (const match of found.matches) this.draw(match, "match");
    this.window.scrollTo(0, 0);
    this.sharpen();
  }

  /** Box what stands at an offset of the text. With `moves`, bring it into view, large enough to read. */
  point(offset, moves) {
    this.overlay.querySelector(".chosen")?.remove();
    const thing = this.things.find((one) => one.start <= offset && offset < one.end);
    if (!thing) return;
    this.draw(thing, "chosen");
    if (!moves) return;
    const [box] = thing.boxes, sheet = this.sheet, frame = this.window;
    const wanted = Math.min(LEGIBLE / (box.height * sheet.clientHeight), frame.clientWidth / (box.width * sheet.clientWidth));
    if (wanted > 1.3) this.zoomTo(this.zoom * wanted);
    frame.scrollTo(
      (box.x + box.width / 2) * sheet.clientWidth - frame.clientWidth / 2,
      (box.y + box.height / 2) * sheet.clientHeight - frame.clientHeight / 2,
    );
  }
}
