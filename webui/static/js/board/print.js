// The empty board of either game, as measured.

import { boxRound, circle, line, polar } from "./lens.js";
import { shape, svg } from "./svg.js";

const CENTRE = [0, 0];
const DITCH_MM = 34;
const RAIL_MM = 14;
const PEG_MM = 4.5;
const FRAME_MM = 44;

/** From the centre to the outside of the rail or the frame. */
export const outerMm = ({ game, sizes }) => sizes.edge_mm + (game === "carrom" ? FRAME_MM : DITCH_MM + RAIL_MM);

/** The `viewBox` of the part of a picture that shows the board. */
export const boardBox = (board, mesh) =>
  board.game === "carrom"
    ? boxRound(mesh, CENTRE, outerMm(board) * Math.SQRT2, 4)
    : boxRound(mesh, CENTRE, outerMm(board) * 1.05);

const square = (lens, half) =>
  `${line(
    lens,
    [45, 135, 225, 315].map((turn) => polar(half * Math.SQRT2, turn)),
  )}Z`;

function crokinole(sizes, lens) {
  const [, ten, outer] = sizes.rings_mm;
  return [
    shape("rail", circle(lens, CENTRE, sizes.edge_mm + DITCH_MM + RAIL_MM)),
    shape("ditch", circle(lens, CENTRE, sizes.edge_mm + DITCH_MM)),
    shape("surface", circle(lens, CENTRE, sizes.edge_mm)),
    sizes.rings_mm.map((radius) => shape("print", circle(lens, CENTRE, radius))),
    [45, 135, 225, 315].map((turn) => shape("print", line(lens, [polar(ten, turn), polar(outer, turn)]))),
    shape("hole", circle(lens, CENTRE, sizes.hole_radius_mm)),
    sizes.pegs_mm.map((peg) => shape("peg", circle(lens, peg, PEG_MM))),
  ];
}

function carrom(sizes, lens) {
  const [inner, outer] = sizes.base_lines_mm;
  const reach = sizes.base_half_length_mm - (outer - inner) / 2;
  const base = (turn) => {
    const [[ux, uy], [vx, vy]] = [polar(1, turn), polar(1, turn + 90)];
    const at = (out, along) => [ux * out + vx * along, uy * out + vy * along];
    return [
      [inner, outer].map((out) => shape("print", line(lens, [at(out, -reach), at(out, 0), at(out, reach)]))),
      [-reach, reach].map((end) =>
        shape("print spot", circle(lens, at((inner + outer) / 2, end), (outer - inner) / 2)),
      ),
    ];
  };
  return [
    shape("rail", square(lens, sizes.edge_mm + FRAME_MM - 10)),
    shape("surface", square(lens, sizes.edge_mm)),
    [0, 90, 180, 270].map(base),
    shape("print", circle(lens, CENTRE, sizes.outer_circle_radius_mm)),
    shape("print spot", circle(lens, CENTRE, sizes.disc_radius_mm)),
    sizes.diagonal_circles_mm.map((at) => shape("print faint", circle(lens, at, sizes.diagonal_circle_radius_mm))),
    sizes.pockets_mm.map((pocket) => shape("hole", circle(lens, pocket, sizes.pocket_radius_mm))),
  ];
}

export const emptyBoard = ({ game, sizes }, lens) =>
  svg("g", { class: game }, (game === "carrom" ? carrom : crokinole)(sizes, lens));
