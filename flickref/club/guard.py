"""Guards what an event has decided against changes to the results that it was decided on.

Every change that a person makes passes through here before it is stored, whichever page it came from. A camera or a
command is never refused, so `EventState` also copes with whatever this would refuse.
"""

from collections.abc import Iterator, Sequence

from flickref.club.event_state import EventState
from flickref.club.scheduling import advance
from flickref.store import Store
from flickref.store.events import Pairing
from referee.model.refusal import Refusal


def guard_events(store: Store, touched: Sequence[Pairing]) -> str:
    """Refuse a change to these pairings' results, or else say what follows from it."""
    said: list[str] = []
    for event_id in dict.fromkeys(pairing.event_id for pairing in touched):
        state, own = advance(store, event_id), [pairing for pairing in touched if pairing.event_id == event_id]
        _require_bracket_holds(state, own)
        said += _consequences(state, own)
    return " ".join(dict.fromkeys(said))


def _require_bracket_holds(state: EventState, touched: Sequence[Pairing]) -> None:
    for game in state.overtaken:
        if any(_leads_to(pairing, game.pairing) for pairing in touched):
            raise Refusal(
                f"That would change who plays in the {state.title(game).lower()}, and {game.versus} has begun. "
                f"First open that game on the page of {state.event.name}, and set it aside."
            )


def _leads_to(earlier: Pairing, later: Pairing) -> bool:
    rounds = later.round - earlier.round
    return earlier.knockout and rounds > 0 and earlier.slot >> rounds == later.slot


def _consequences(state: EventState, touched: Sequence[Pairing]) -> Iterator[str]:
    for pairing in touched:
        if not pairing.knockout and state.seeding_notice:
            yield state.seeding_notice
        if (game := state.game(pairing.id)) and game.needless:
            yield f"{game.versus} is decided in two games, so the third doesn't count."
