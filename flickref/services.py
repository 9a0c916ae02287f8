"""All that the pages call, as one object."""

from functools import partial

from flickref.club.cards import CardService
from flickref.club.events import EventService
from flickref.club.match_links import tie_if_called
from flickref.club.players import PlayerService
from flickref.club.standings import StandingsService
from flickref.coaching.advice import AdviceService
from flickref.coaching.shots import ShotService
from flickref.exports.backup import discard_killed_backups
from flickref.matches.checking import CheckService
from flickref.matches.matches import MatchService
from flickref.matches.photos import PhotoService
from flickref.matches.receipts import Receipt
from flickref.matches.reviews import ReviewService
from flickref.matches.rules import RuleService
from flickref.matches.undo import LiveBoards, UndoService
from flickref.matches.videos import VideoService
from flickref.matches.views import MatchViews
from flickref.review.jobs import Jobs
from flickref.store import Store


class Services:
    def __init__(self, store: Store, boards: LiveBoards | None = None) -> None:
        self.store = store
        self._jobs, self._undo = Jobs(), UndoService(store, boards)
        self.matches = MatchService(store, boards, on_typed=partial(tie_if_called, store))
        self.players = PlayerService(store)
        self.standings = StandingsService(store)
        self.events = EventService(store)
        self.cards = CardService(store, self.matches)
        self.checks = CheckService(store)
        self.rules = RuleService(store)
        self.views, self.photos = MatchViews(store), PhotoService(store)
        self.advice, self.shots = AdviceService(), ShotService(store)
        self.videos = VideoService(store, self._jobs)
        self.reviews = ReviewService(store, self._jobs)
        self.reviews.resume()
        discard_killed_backups(store)

    def close(self) -> None:
        """Stop the work in the background. Reviews go on at the next start."""
        self._jobs.close()
        self.photos.close()

    def undo(self, key: str, receipt_id: str) -> Receipt:
        return self._undo.reverse(key, receipt_id, redo=False)

    def redo(self, key: str, receipt_id: str) -> Receipt:
        return self._undo.reverse(key, receipt_id, redo=True)
