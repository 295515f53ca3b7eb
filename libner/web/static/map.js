// Draws the page's list of places on a map. A click on one follows its link in the list.

const LABELS = 30, CHOICES = 5;
const FINGER = 14; // pixels
const FILLED = ["land", "lakes"];
const LEAST_ZOOM = { states: 3, rivers: 4 };

const frame = document.getElementById("map");
const list = document.getElementById("places");
frame.hidden = false;
list.closest("details").open = false;

const map = L.map(frame, {
  attributionControl: false, maxZoom: 11, zoomSnap: 0.25, scrollWheelZoom: false,
});
map.on("focus", () => map.scrollWheelZoom.enable()); // until then the wheel scrolls the page
map.on("blur", () => map.scrollWheelZoom.disable());

// Leaflet would read a string as HTML.
function text(content) {
  return Object.assign(document.createElement("bdi"), { textContent: content });
}

const most = Math.max(25, ...[...list.children].map((row) => Number(row.dataset.documents)));
const places = [...list.children].map((row) => ({
  row,
  name: row.firstElementChild.textContent,
  link: row.querySelector("a"),
  documents: Number(row.dataset.documents),
  position: L.latLng(Number(row.dataset.latitude), Number(row.dataset.longitude)),
  radius: 2 + 11 * Math.sqrt(row.dataset.documents / most),
}));
const bySize = [...places].sort((a, b) => b.documents - a.documents);
map.fitBounds(places.map((place) => place.position), { padding: [30, 30], maxZoom: 6 });

function pointOf(place) {
  return map.latLngToContainerPoint(place.position);
}

// Where circles lie on each other, the reader is asked which is meant.
function choose(place) {
  const here = bySize.filter((other) => pointOf(other).distanceTo(pointOf(place)) < other.radius);
  if (here.length === 1) return place.link?.click();
  const choices = document.createElement("ul");
  const offered = [...new Set([...here.slice(0, CHOICES - 1), place])];
  choices.append(...offered.map((one) => one.row.cloneNode(true)));
  if (here.length > offered.length) {
    const more = Object.assign(document.createElement("button"), {
      textContent: `Zoom in for ${here.length - offered.length} more`,
      onclick: () => map.closePopup().setView(place.position, map.getZoom() + 3),
    });
    choices.appendChild(document.createElement("li")).append(more);
  }
  map.openPopup(choices, place.position, { closeButton: false, minWidth: 160 });
}

map.on("click", ({ containerPoint }) => {
  const away = (place) => pointOf(place).distanceTo(containerPoint);
  const [nearest] = places.filter((place) => away(place) < FINGER).sort((a, b) => away(a) - away(b));
  if (nearest) choose(nearest);
});

// Small circles come last, and so lie on top.
for (const place of bySize) {
  const count = `${place.documents.toLocaleString("en")} document${place.documents === 1 ? "" : "s"}`;
  const className = place.link ? "place" : "place chosen";
  L.circleMarker(place.position, { radius: place.radius, className, bubblingMouseEvents: false })
    .bindTooltip(text(`${place.name}: ${count}`), { direction: "top" })
    .on("click", () => choose(place))
    .addTo(map).getElement().dataset.name = place.name;
}

// The leading places in view are named, where there is room.
const labels = L.layerGroup().addTo(map);
function label() {
  labels.clearLayers();
  const taken = [], view = L.bounds([0, 0], map.getSize());
  for (const place of places) {
    const start = pointOf(place).add([place.radius + 2, 0]);
    const room = L.bounds(start.subtract([2 * place.radius, 8]), start.add([7 * place.name.length, 8]));
    if (taken.length === LABELS) break;
    if (!view.contains(room) || taken.some((other) => other.overlaps(room))) continue;
    taken.push(room);
    const options = { permanent: true, direction: "right", className: "label", offset: [place.radius + 2, 0] };
    L.tooltip(place.position, options).setContent(text(place.name)).addTo(labels);
  }
}
map.on("moveend", label);
label();

const world = await (await fetch(frame.dataset.world)).json();
map.createPane("world").style.zIndex = 300;
for (const [name, lines] of Object.entries(world.layers)) {
  const shapes = lines.map((steps) => {
    const points = [];
    for (let at = 0, north = 0, east = 0; at < steps.length; at += 2) {
      north += steps[at];
      east += steps[at + 1];
      points.push([north / world.stepsPerDegree, east / world.stepsPerDegree]);
    }
    return points;
  });
  const options = { pane: "world", className: name, interactive: false, fillOpacity: 1 };
  const layer = (FILLED.includes(name) ? L.polygon : L.polyline)(shapes, options).addTo(map);
  const showIfNear = () => {
    layer.getElement().style.display = map.getZoom() < (LEAST_ZOOM[name] ?? 0) ? "none" : "";
  };
  map.on("zoomend", showIfNear);
  showIfNear();
}
