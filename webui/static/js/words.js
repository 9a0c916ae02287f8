// How a match's things are named and coloured.

const PLAIN_COLOURS = {
  first: "#d9b98a",
  second: "#2b2320",
  white: "#f2e6cc",
  black: "#26221f",
  queen: "#c9342f",
  striker: "#dfe8f0",
};

export const capital = (words) => words.charAt(0).toUpperCase() + words.slice(1);

export const roundWord = (match) => (match.game === "carrom" ? "board" : "round");

const ORDINAL_ENDINGS = { one: "st", two: "nd", few: "rd", other: "th" };

/** "Round 2", or in carrom "2nd board", since "Board 2" is the one under the second camera. */
export const roundName = (match, number) =>
  match.game === "carrom"
    ? `${number}${ORDINAL_ENDINGS[new Intl.PluralRules("en", { type: "ordinal" }).select(number)]} board`
    : `Round ${number}`;

export const shotWord = (match) => (match.game === "carrom" ? "stroke" : "shot");

export const shotsOf = (match) => match.rounds.flatMap((round) => round.shots);

const ownerOf = (match, colour) => match.sides.find((side) => side.discs === colour);

/** A set of discs' look, as "#rrggbb". */
export const colourOf = (match, colour) =>
  match.palette[colour] ?? ownerOf(match, colour)?.colour ?? PLAIN_COLOURS[colour] ?? "#8a8f8c";

/** The colour that the shooter was playing. In carrom it changes from board to board. */
export function shotColour(match, shot) {
  const { white } = match.rounds.find((round) => round.shots.some(({ id }) => id === shot.id));
  return white == null ? match.sides[shot.side].colour : colourOf(match, white === shot.side ? "white" : "black");
}

export const setName = (match, colour) =>
  capital(match.game === "carrom" ? colour : (match.colour_names[colour] ?? ownerOf(match, colour)?.name ?? colour));

/** The sets that a disc on this board can belong to. */
export const setsOf = (match) =>
  match.game === "carrom"
    ? ["white", "black", "queen"]
    : ["first", "second", ...(match.sides.length > 2 || match.palette.third ? ["third"] : [])];

export function seatName(match, id) {
  const seat = match.seats[id];
  if (!seat) return "";
  return (
    seat.name || `${match.sides[seat.side].name}${match.seats.length > match.sides.length ? `, seat ${id + 1}` : ""}`
  );
}

export const discLabel = (match, disc) =>
  match.game === "carrom"
    ? `${setName(match, disc.colour)} coin`
    : `${setName(match, disc.colour)} disc, ${disc.points} points`;

/** The call in a word or two. */
export function verdict(match, shot) {
  if (!shot.valid) return match.game === "carrom" ? "Foul" : "Invalid";
  if (shot.pocketed.length) return capital(shot.pocketed.join(", "));
  const twenties = shot.twenties[shot.side] ?? 0;
  if (twenties) return twenties > 1 ? `${twenties} twenties` : "Twenty";
  return match.game === "carrom" ? "Nothing down" : shot.takeouts ? "Takeout" : "Valid";
}

export const gapWords = ({ gap_mm: gap, error_mm: error }) =>
  `${Math.abs(gap).toFixed(1)} mm ${gap < 0 ? "onto" : "clear of"} the line, ± ${error.toFixed(1)} mm`;

export const outcome = (match) =>
  match.winner == null ? "The match is drawn" : `${match.sides[match.winner].name} won`;
