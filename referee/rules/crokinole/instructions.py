"""What the players must do about a crokinole ruling, in words and as marks."""

from referee.log.amendments import counts
from referee.log.timeline import Discs
from referee.model.board import Colour
from referee.model.match import Mark, MarkKind
from referee.rules.crokinole.ruling import Ruling
from referee.text.wording import listing


def _discs(discs: Discs, names: dict[Colour, str]) -> str:
    return listing(
        [
            {1: "the {} disc", 2: "both {} discs"}.get(count, f"all {count} {{}} discs").format(
                names.get(colour, "odd")
            )
            for colour, count in counts(discs).items()
        ]
    )


def todo(ruling: Ruling, names: dict[Colour, str]) -> str:
    take_off = f"Remove {_discs(ruling.off, names)}." if ruling.off else ""
    put_back = f"Put back {_discs(ruling.back, names)}, as marked." if ruling.back else ""
    return f"{take_off} {put_back}".strip()


def marks(ruling: Ruling, lying: Discs, radius_mm: float) -> tuple[Mark, ...]:
    now_mm = {disc.id: disc.at_mm for disc in lying}
    return (
        *(Mark(MarkKind.TAKE_OFF, disc.at_mm, radius_mm, disc.colour) for disc in ruling.off),
        *(Mark(MarkKind.PUT_BACK, disc.at_mm, radius_mm, disc.colour, now_mm.get(disc.id)) for disc in ruling.back),
    )
