"""Decides which track ended as which disc on the board at rest."""

from dataclasses import dataclass

import numpy as np

from calibration.camera import Array
from referee.board import CarromBoard, Colour, CrokinoleBoard
from referee.observed import Way
from vision.detection.found import LIKELY, Sighting
from vision.detection.sorting import STRIKER_SIZE
from vision.geometry import distances, lengths, pair_up
from vision.motion.background import FAINTEST, Foreground
from vision.play.places import on_starting_line
from vision.play.tracks import JITTER_MM, LOST_S, Track
from vision.scene import BufferedFrame, Scene
from vision.state.board import HELD_MM, NUDGE_MM, SAME_PLACE_MM
from vision.state.colours import colour_gaps
from vision.state.observation import NEWCOMER, BoardObservation, is_down

# Costs are roughly the logarithm of the odds against. For a disc that is found:
FAR_COST, FAR_MM = 2.0, 150.0  # it lies far from the end of its track
UNNOTICED_MOVE_COST = 4.0  # it moved, though its place never seemed to change
UNMOVED_COST = -2.0  # it lies just where it did, wherever its track went
WRONG_SIZE_COST = 4.0
MOST_COLOUR_COST = 12.0
COLOUR_STEP = 11.0  # the gap in colour that costs 1
OTHER_SET_STEP = 8.0  # and the same beyond the gap to the nearest set
# For a disc that is not found:
LEFT_COST = 0.5  # its track ends at an exit
SWAPPED_COST = 2.5  # another's does, and the two may have been mistaken for each other
JUMPED_COST = 3.5  # it was lost at speed near the frame, from which nearly all pieces rebound
OVERLOOKED_COST = 2.0  # it is hidden, or still seems to lie where it did
VANISHED_COST = 7.0
OUSTED_COST = 10.0  # it never seemed to move, and another is said to lie in its place
# For a sighting that belongs to no track:
SPARE_COSTS = (-2.0, 3.5)  # from the faintest to the surest
ARRIVED_COST = 7.0  # more, if it came during the shot

BEYOND_DOUBT = 0.97  # a score that print doesn't reach
MERE_MARK = 0.2  # the score under which a sighting counts only where a track leads to it
BLOB_SCORE = 0.4  # of a blob that may be a disc which the finder overlooks
MOST_BLOBS = 4
NUDGED_MM = 24.0  # a disc can move this far and still cover much of its old place
MISTAKEN_MM = 90.0  # tracks that come this near may exchange their discs


@dataclass(frozen=True)
class Matching:
    found: dict[int, Sighting]  # by the track's index
    arrived: list[Sighting]  # left over, and not there before the shot
    left_over: list[Sighting]  # the rest


def match(
    scene: Scene, tracks: list[Track], moment: BufferedFrame, reading: BoardObservation, before: Foreground
) -> Matching:
    ends_mm = np.array([track.at_mm for track in tracks])
    followed = distances([each.at_mm for each in reading.sightings], ends_mm).min(axis=1) < 2 * JITTER_MM
    sightings = [s for s, led in zip(reading.sightings, followed, strict=True) if led or not _in_hand(s, reading)]
    sightings += _blobs(scene, tracks, moment, reading, sightings)
    scores = np.array([each.score for each in sightings])
    arrived = _arrived(tracks, sightings, reading, before)
    spare = np.log(scores / (1.001 - scores)).clip(*SPARE_COSTS) + ARRIVED_COST * (arrived & (scores > NEWCOMER))
    missing = np.array([_missing_cost(track, tracks, reading) for track in tracks])
    found = dict(pair_up(_costs(scene, tracks, sightings), missing[:, None] + spare))
    rest = [column for column in range(len(sightings)) if column not in found.values()]
    return Matching(
        {row: sightings[column] for row, column in found.items()},
        [sightings[column] for column in rest if arrived[column]],
        [sightings[column] for column in rest if not arrived[column]],
    )


def _in_hand(sighting: Sighting, reading: BoardObservation) -> bool:
    """The next player may already be lining up."""
    board = reading.seen.rectifier.fit.board
    on_line = isinstance(board, CrokinoleBoard) and on_starting_line(board, np.array(sighting.at_mm))
    return bool(on_line or reading.hides(sighting.at_mm, HELD_MM)[0])


def _blobs(
    scene: Scene, tracks: list[Track], moment: BufferedFrame, reading: BoardObservation, seen: list[Sighting]
) -> list[Sighting]:
    """Stand-ins for discs that the finder overlooks: where a track stopped, and if discs are too few, anywhere."""
    taken_mm = [each.at_mm for each in (*seen, reading.in_hole) if each]

    def is_bare(at_mm: Array) -> bool:
        return bool((distances(at_mm, taken_mm) > 1.5 * scene.fit.board.disc_radius_mm).all())

    staying = [t for t in tracks if not (t.loose and t.seen_t < moment.t and t.way_out(scene.fit.board))]
    overlooked = [track for track in staying if track.loose and is_bare(track.at_mm)]
    places_mm = [track.at_mm for track in overlooked if moment.t - track.seen_t < LOST_S and not track.faded]
    if overlooked and sum(each.score > LIKELY for each in seen) < len(staying):
        places_mm += list(reading.seen.blobs_mm[np.argsort(-lengths(reading.seen.blob_contrasts))])
    blobs: list[Sighting] = []
    for at_mm in places_mm:
        telling = scene.background.learned(at_mm)[0] and not reading.hides(at_mm, HELD_MM)[0]
        if len(blobs) < MOST_BLOBS and telling and is_bare(at_mm):
            blobs.append(scene.sight(moment, at_mm, BLOB_SCORE))
            taken_mm.append(blobs[-1].at_mm)
    return [blob for blob in blobs if not is_down(scene.fit, blob)]


def _arrived(tracks: list[Track], sightings: list[Sighting], reading: BoardObservation, before: Foreground) -> Array:
    """Whether the picture has changed at each sighting, and not just because a disc has uncovered it."""
    places = np.reshape([each.at_mm for each in sightings], (-1, 2))
    changed = lengths(before.rectifier.sample(reading.seen.evened - before.evened, places)) > FAINTEST
    vacant = distances(places, [track.piece.disc.at_mm for track in tracks]).min(axis=1) > SAME_PLACE_MM
    beyond_doubt = np.array([each.score > BEYOND_DOUBT for each in sightings], bool)
    return changed & (vacant | beyond_doubt) & ~reading.hides(places, HELD_MM)


def _costs(scene: Scene, tracks: list[Track], sightings: list[Sighting]) -> Array:
    board, looks = scene.fit.board, scene.table.colours.looks
    scores, radii_mm = np.reshape([(each.score, each.radius_mm) for each in sightings], (-1, 2)).T
    gaps_mm = distances([track.at_mm for track in tracks], [each.at_mm for each in sightings])
    costs = np.minimum((gaps_mm / JITTER_MM) ** 2 / 2, 1) + FAR_COST * np.tanh(gaps_mm / FAR_MM)
    costs += UNNOTICED_MOVE_COST * (np.array([[not track.loose] for track in tracks]) & (gaps_mm > NUDGED_MM))
    unmoved = distances([track.piece.disc.at_mm for track in tracks], [each.at_mm for each in sightings]) < NUDGE_MM
    unmoved &= scores > BEYOND_DOUBT  # the queen leaves a red spot behind
    costs[1:][unmoved[1:]] = UNMOVED_COST
    costs[(gaps_mm > NUDGED_MM) & (scores < MERE_MARK)] = np.inf
    if isinstance(board, CarromBoard):
        costs += (scores != BLOB_SCORE) * _size_costs(tracks, radii_mm, board.disc_radius_mm)
    labs = [each.even_lab for each in sightings]
    own = colour_gaps([track.piece.lab for track in tracks], labs)
    usual = colour_gaps([looks.get(track.piece.disc.colour, track.piece.lab) for track in tracks], labs)
    gaps = np.minimum(own, usual)
    unlike = (gaps / COLOUR_STEP) ** 2
    sets = colour_gaps([lab for colour, lab in looks.items() if colour is not Colour.STRIKER], labs)
    # Sets can be alike, and then what tells is that another set's colour is nearer still.
    known = slice(0 if isinstance(board, CarromBoard) else 1, None)  # a crokinole shot's set is yet to be decided
    unlike[known] += np.maximum(gaps[known] ** 2 - sets.min(axis=0, initial=np.inf) ** 2, 0) / OTHER_SET_STEP**2
    unlike[0] /= 2  # fingers shade a disc that is lined up
    return costs + np.minimum(unlike, MOST_COLOUR_COST)


def _size_costs(tracks: list[Track], radii_mm: Array, coin_mm: float) -> Array:
    """A coin is no larger than the others. The striker is larger, or else as large as it was when lined up."""
    step = STRIKER_SIZE - 1
    as_coin = np.clip((radii_mm / coin_mm - 1) / step, 0, 1) ** 2
    as_lined_up = np.minimum(((radii_mm / tracks[0].piece.radius_mm - 1) / step) ** 2, 1)
    as_striker = np.where(radii_mm > STRIKER_SIZE * coin_mm, 0, as_lined_up)
    return WRONG_SIZE_COST * np.array([as_striker, *[as_coin] * (len(tracks) - 1)])


def _missing_cost(track: Track, tracks: list[Track], reading: BoardObservation) -> float:
    if not track.loose:
        ousted = (distances(track.at_mm, [each.at_mm for each in reading.sightings]) < NUDGED_MM).any()
        return OUSTED_COST if ousted else OVERLOOKED_COST
    board = reading.seen.rectifier.fit.board
    if (way := track.way_out(board)) and way is not Way.JUMPED:
        return LEFT_COST
    if reading.hides(track.at_mm, HELD_MM)[0]:
        return OVERLOOKED_COST
    down = (other for other in tracks if other.loose and other.way_out(board) not in (None, Way.JUMPED))
    if any(track.nearest_to(other)[1] < MISTAKEN_MM for other in down):
        return SWAPPED_COST
    return JUMPED_COST if way else VANISHED_COST
