"""A board's own score card, which players open on a phone from the code that is printed for that board."""

import hmac
import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass

from flickref.club.event_state import EventGame, EventState
from flickref.club.match_links import match_in_play
from flickref.club.scheduling import advance
from flickref.matches.editing import foresee
from flickref.matches.matches import MatchService
from flickref.matches.receipts import Receipt, once
from flickref.store import Store, StoredMatch
from referee.model.log import TypedRound
from referee.model.refusal import Refusal, need

SECRET = "card secret"  # a setting. It outlasts the event, so that the codes are printed once.
TOKEN_DIGITS = 20  # hexadecimal


@dataclass(frozen=True)
class BoardCard:
    board: int
    state: EventState | None = None  # None while no event is under way
    game: EventGame | None = None  # None while nobody is called to the board
    stored: StoredMatch | None = None


class CardService:
    def __init__(self, store: Store, matches: MatchService) -> None:
        self._store, self._matches = store, matches

    def token(self, board: int) -> str:
        with self._store.database.lock:
            if not self._store.recall(SECRET):
                self._store.remember(SECRET, secrets.token_hex())
            signature = hmac.new(self._store.recall(SECRET).encode(), str(board).encode(), "sha256")
        return f"{board}-{signature.hexdigest()[:TOKEN_DIGITS]}"

    def renew_codes(self, key: str) -> Receipt:
        def write() -> Receipt:
            self._store.remember(SECRET, secrets.token_hex())
            return Receipt(None, "The old codes no longer work. Print these.")

        return once(self._store, key, write)

    def board_of(self, token: str) -> int | None:
        parts = re.fullmatch(r"([0-9]{1,2})-[0-9a-f]+", token)
        return int(parts[1]) if parts and hmac.compare_digest(token, self.token(int(parts[1]))) else None

    def card(self, board: int) -> BoardCard:
        with self._store.database.lock:
            event = self._store.events.open()
            if not event or event.idle:
                return BoardCard(board)
            state = advance(self._store, event.id)
            game = state.on_board.get(board)
            return BoardCard(board, state, game, match_in_play(self._store, state, game) if game else None)

    def save_round(
        self,
        key: str,
        board: int,
        match_id: str,
        typed: TypedRound,
        after: int | None,
        jpeg: bytes | None,
        by: str,
        agreed: Collection[str] = (),
    ) -> Receipt:
        """`after` is how many rounds the card showed as finished, and `by` the player who holds it, if they said."""
        foresee(self._store, match_id, typed)

        def write() -> Receipt:
            card = self.card(board)
            if not (card.game and card.state and card.stored and card.stored.id == match_id):
                raise Refusal("That game is over, and this board has moved on. The organiser can change its result.")
            rounds = card.stored.result.rounds
            finished = sum(round_.finished for round_ in rounds)
            if typed.shot is None and after != finished:
                return Receipt(None, "That round is saved already. Check it, and fix it if it is wrong.", match_id)
            ids = [round_.id for round_ in rounds]
            need(typed.shot in (None, *ids), "There is no such round.")
            receipt = self._matches.store_round(match_id, typed, jpeg, agreed)
            number = finished + 1 if typed.shot is None else ids.index(typed.shot) + 1
            if receipt.id:
                named = any(by in team for team in card.game.teams)
                turned = card.stored.result.seats[0].name not in card.game.teams[0]
                totals = "\u2013".join(map(str, typed.totals[::-1] if turned else typed.totals))
                how = f"{'round' if typed.shot is None else 'a fix to round'} {number}, {totals}"
                who = f"{by}, on board {board}'s card" if named else f"Board {board}'s card"
                self._store.events.note(match_id, who, f"{how}, by photo" if jpeg else how)
            advance(self._store, card.state.event.id)
            return Receipt(
                None,
                "Saved." if not self._store.load(match_id).result.finished else "Saved. That ends the game.",
                match_id,
            )

        return once(self._store, key, write)
