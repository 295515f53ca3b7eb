"""Make the files in `libner/web/static/map`. The README there has the command."""

import argparse
import json
import tarfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import shapefile

FOLDER = Path(__file__).parents[1] / "libner/web/static/map"
_LEAFLET = {
    "package/dist/leaflet.js": "leaflet.js",
    "package/dist/leaflet.css": "leaflet.css",
    "package/LICENSE": "LICENSE-leaflet.txt",
}
# In the order of drawing. Natural Earth has already cut its shapes at 180°.
_LAYERS = {
    "land": "land",
    "states": "admin_1_states_provinces_lakes",
    "borders": "admin_0_boundary_lines_land",
    "rivers": "rivers_lake_centerlines",
    "lakes": "lakes",
}
_STEPS_PER_DEGREE = 50


def _lines(earth: Path, name: str) -> Iterator[list[int]]:
    """Each is a latitude and a longitude, and then the steps to its further points."""
    with shapefile.Reader(next(earth.rglob(f"ne_50m_{name}.shp"))) as table:
        for shape in table.iterShapes():
            for start, end in pairwise([*shape.parts, len(shape.points)]) if shape.points else ():
                points = np.rint(np.array(shape.points[start:end])[:, ::-1] * _STEPS_PER_DEGREE)
                steps = np.diff(points.astype(int), axis=0)
                if moves := steps[steps.any(axis=1)].ravel().tolist():
                    yield [*map(int, points[0]), *moves]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--natural-earth", type=Path, required=True)
    parser.add_argument("--leaflet", type=Path, required=True, help="the package's .tgz")
    given = parser.parse_args()
    with tarfile.open(given.leaflet) as package:
        for member, name in _LEAFLET.items():
            (FOLDER / name).write_bytes(package.extractfile(member).read())
    layers = {layer: list(_lines(given.natural_earth, name)) for layer, name in _LAYERS.items()}
    world = {"stepsPerDegree": _STEPS_PER_DEGREE, "layers": layers}
    (FOLDER / "world.json").write_text(json.dumps(world, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
