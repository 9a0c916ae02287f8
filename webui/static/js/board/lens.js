// A lens takes board millimetres to a drawing's own units: `at(point, raised)`, where `raised` means a disc's top.

const turned = ([x, y], angle) => [
  x * Math.cos(angle) - y * Math.sin(angle),
  x * Math.sin(angle) + y * Math.cos(angle),
];

export const polar = (radius, degrees) => turned([radius, 0], (degrees * Math.PI) / 180);

/** Onto the camera's picture, by interpolating in the mesh of pixel places that the server worked out. */
export function pictureLens(mesh) {
  const cells = mesh.surface_px.length - 1;
  function at(point, raised) {
    const grid = raised ? mesh.top_px : mesh.surface_px;
    const [across, down] = point.map((mm) => ((mm / mesh.reach_mm + 1) * cells) / 2);
    const [column, row] = [across, down].map((place) => Math.min(Math.max(Math.floor(place), 0), cells - 1));
    const between = (from, to, share) => from.map((start, axis) => start + (to[axis] - start) * share);
    const along = (line) => between(line[column], line[column + 1], across - column);
    return between(along(grid[row]), along(grid[row + 1]), down - row);
  }
  const [[left, top], [right, bottom]] = [at([-1, -1]), at([1, 1])];
  return { at, perMm: Math.hypot(right - left, bottom - top) / Math.hypot(2, 2) };
}

/** From straight above, turned to lie as the board does in the picture. */
export function flatLens({ turn_deg }) {
  const angle = (turn_deg * Math.PI) / 180;
  return { at: (point) => turned(point, angle), toMm: (point) => turned(point, -angle), perMm: 1 };
}

/** An SVG path through these points of the board. */
export const line = (lens, points, raised) =>
  `M${points.map((point) => lens.at(point, raised).map((unit) => unit.toFixed(2))).join("L")}`;

export function circle(lens, [x, y], radius, raised) {
  const corners = Math.round(28 + radius / 3);
  const points = Array.from({ length: corners }, (_, step) => polar(radius, (360 * step) / corners));
  return `${line(
    lens,
    points.map(([dx, dy]) => [x + dx, y + dy]),
    raised,
  )}Z`;
}

/** The `viewBox` of the picture that holds all of a circle on the board, kept inside the picture. Four `corners` make it a square. */
export function boxRound(mesh, [x, y], radius, corners = 24) {
  const { at } = pictureLens(mesh);
  const rim = Array.from({ length: corners }, (_, step) => polar(radius, 45 + (360 * step) / corners)).map(([dx, dy]) =>
    at([x + dx, y + dy]),
  );
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
    const places = rim.map((point) => point[axis]);
    return [Math.max(0, Math.min(...places)), Math.min(mesh.size_px[axis], Math.max(...places))];
  });
  return `${left} ${top} ${Math.max(1, right - left)} ${Math.max(1, bottom - top)}`;
}
