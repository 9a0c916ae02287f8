"""Shows the players how to set the board up for a shot that is taken again."""

from dataclasses import replace
from math import dist

from referee.log.amendments import TAP_MM, counts
from referee.log.timeline import Play
from referee.model.board import CarromBoard, Colour, CrokinoleBoard
from referee.model.match import Mark, MarkKind, Now

BY_EYE_MM = TAP_MM / 2  # how near to its mark a disc must be put


def with_retake(now: Now, latest: Play) -> Now:
    """`latest` is the last play that stands."""
    void = next((play for play in reversed(latest.deleted) if play.taken_again), None)
    if void is None:
        return now
    if void.shot is None:
        return replace(now, retaking=True)
    was = void.shot.before
    lying = [d for d in latest.settled[-1] if d.colour is not Colour.STRIKER]
    radius_mm = (void.board or CrokinoleBoard()).disc_radius_mm
    away = []
    for disc in was:
        near = [d for d in lying if d.colour is disc.colour and dist(d.at_mm, disc.at_mm) < BY_EYE_MM]
        if near:
            lying.remove(min(near, key=lambda d: dist(d.at_mm, disc.at_mm)))
        else:
            away.append(disc)
    now_mm = {disc.id: disc.at_mm for disc in lying}
    marks = [Mark(MarkKind.PUT_BACK, disc.at_mm, radius_mm, disc.colour, now_mm.get(disc.id)) for disc in away]
    spare, old_ids = counts(lying) - counts(away), {disc.id for disc in was}
    marks += [
        Mark(MarkKind.TAKE_OFF, disc.at_mm, radius_mm, disc.colour)
        for disc in lying
        if spare[disc.colour] and disc.id not in old_ids
    ]
    pieces = "pieces" if isinstance(void.board, CarromBoard) else "discs"
    todo = f"Put the {pieces} back as marked, and take the shot again." if marks else "Take the shot again."
    return replace(now, retaking=True, waiting=bool(marks), todo=todo, marks=tuple(marks))
