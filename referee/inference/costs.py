"""What each mistake of the camera, and each odd turn of play, costs a history. Costs are negative log odds, and add up.

They are set by hand. `python -m tools.video.fit_turns` fits them to the simulator's truth, and says what that gains.
"""

from dataclasses import dataclass

SURE_MARGIN = 2.5  # a choice that wins by less is flagged


@dataclass(frozen=True)
class Costs:
    # Whether a flick was a shot.
    odds_weight: float = 1.0  # what the camera's own log odds are worth
    most_odds: float = 6.5  # it is never surer than this
    missed: float = 5.0  # a shot of which the log has nothing
    missed_with_a_sign: float = 2.5  # the board shows it, or the view was lost
    moved_by_hand: float = 1.5  # each piece in play that a flick moved, if it was no shot
    out_of_turn: float = 5.5
    # What a shot did.
    rival_weight: float = 1.0  # what the camera's log odds against another account are worth
    unconfirmed: float = 1.0  # each crokinole disc by which the next board speaks against a rival
    false_exit: float = 6.0  # a piece that was plainly seen to leave did not
    other_exit: float = 3.5  # a coin that seemed pocketed jumped off, or the other way about
    unseen_exit: float = 1.5  # a coin that vanished in a stroke was pocketed
    stale_sighting: float = 3.5  # so was one that seemed to stay, and was gone soon after; twice this if in sight
    unseen_striker: float = 4.0  # a striker that seemed to be picked up was pocketed
    misread_colour: float = 9.0  # of a crokinole shot's disc
    misread_seat: float = 7.0  # of a carrom stroke
    # The pieces at rest.
    overlooked: float = 3.5  # a piece on the board drops out of sight
    still_hidden: float = 0.3  # each shot for which it stays so
    stirred_unseen: float = 2.0  # on top, for a stroke that moves every other piece; less if it moves fewer
    ghost: float = 4.0  # something that never moves is taken for a piece
    still_a_ghost: float = 0.1  # each shot for which it stays in sight
    unexplained: float = 3.0  # each crokinole disc that came or went between two shots


DEFAULT_COSTS = Costs()
