// The empty board of either game, as measured.

import { svg } from "./dom.js";
import { circle, line, polar } from "./lens.js";

const CENTRE = [0, 0];
const DITCH_MM = 34;
const RAIL_MM = 14;
const PEG_MM = 4.5;
const FRAME_MM = 44;

export const shape = (name, d) => svg("path", { class: name, d });

/** From the centre to the outside of the rail or the frame. */
export const outerMm = ({ game, board }) => board.edge_mm + (game === "carrom" ? FRAME_MM : DITCH_MM + RAIL_MM);

const square = (lens, half) =>
  `${line(
    lens,
    [45, 135, 225, 315].map((turn) => polar(half * Math.SQRT2, turn)),
  )}Z`;

function crokinole(board, lens) {
  const [, ten, outer] = board.rings_mm;
  return [
    shape("rail", circle(lens, CENTRE, board.edge_mm + DITCH_MM + RAIL_MM)),
    shape("ditch", circle(lens, CENTRE, board.edge_mm + DITCH_MM)),
    shape("surface", circle(lens, CENTRE, board.edge_mm)),
    board.rings_mm.map((radius) => shape("print", circle(lens, CENTRE, radius))),
    [45, 135, 225, 315].map((turn) => shape("print", line(lens, [polar(ten, turn), polar(outer, turn)]))),
    shape("hole", circle(lens, CENTRE, board.hole_radius_mm)),
    board.pegs_mm.map((peg) => shape("peg", circle(lens, peg, PEG_MM))),
  ];
}

function carrom(board, lens) {
  const [inner, outer] = board.base_lines_mm;
  const reach = board.base_half_length_mm - (outer - inner) / 2;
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
    shape("rail", square(lens, board.edge_mm + FRAME_MM - 10)),
    shape("surface", square(lens, board.edge_mm)),
    [0, 90, 180, 270].map(base),
    shape("print", circle(lens, CENTRE, board.outer_circle_radius_mm)),
    shape("print spot", circle(lens, CENTRE, board.disc_radius_mm)),
    board.diagonal_circles_mm.map((at) => shape("print faint", circle(lens, at, board.diagonal_circle_radius_mm))),
    board.pockets_mm.map((pocket) => shape("hole", circle(lens, pocket, board.pocket_radius_mm))),
  ];
}

export const emptyBoard = ({ game, board }, lens) =>
  svg("g", { class: game }, (game === "carrom" ? carrom : crokinole)(board, lens));
