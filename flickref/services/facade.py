"""All that the pages call, as one object."""

from flickref.exports.backup import discard_killed_backups
from flickref.review.jobs import Jobs
from flickref.services.events.cards import CardService
from flickref.services.events.organising import EventService
from flickref.services.matches import MatchService
from flickref.services.photos import PhotoService
from flickref.services.players import PlayerService
from flickref.services.receipts import Receipt
from flickref.services.reviews import ReviewService
from flickref.services.rules import RuleService
from flickref.services.standings import StandingsService
from flickref.services.undo import LiveBoards, UndoService
from flickref.services.videos import VideoService
from flickref.services.views import MatchViews
from flickref.store import Store


class Services:
    def __init__(self, store: Store, boards: LiveBoards | None = None) -> None:
        self.store = store
        self._jobs, self._undo = Jobs(), UndoService(store, boards)
        self.matches = MatchService(store, boards)
        self.players = PlayerService(store)
        self.standings = StandingsService(store)
        self.events = EventService(store)
        self.cards = CardService(store, self.matches)
        self.rules = RuleService(store)
        self.views, self.photos = MatchViews(store), PhotoService()
        self.videos = VideoService(store, self._jobs)
        self.reviews = ReviewService(store, self._jobs)
        self.reviews.resume()
        discard_killed_backups(store)

    def close(self) -> None:
        """Stop the work in the background. Reviews go on at the next start."""
        self._jobs.close()

    def undo(self, key: str, receipt_id: str) -> Receipt:
        return self._undo.reverse(key, receipt_id, redo=False)

    def redo(self, key: str, receipt_id: str) -> Receipt:
        return self._undo.reverse(key, receipt_id, redo=True)
