"""Making an event's pairings, and calling them to the boards as results come in."""

import time
from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest
from weakref import WeakKeyDictionary

from flickref.club.event_state import EventGame, EventState
from flickref.club.pairing import rotating_partners, round_robin, swiss_round
from flickref.club.timetable import Fixture, timetable
from flickref.store import Store
from flickref.store.events import Pairing, Stage
from referee.model.event_plan import Format, Plan
from referee.model.teams import Meeting

# Every card, camera and TV asks for the event every few seconds, and it seldom has changed.
_latest: WeakKeyDictionary[Store, EventState] = WeakKeyDictionary()


def kept_games(state: EventState, present: Sequence[int], plan: Plan) -> list[EventGame]:
    """What stays when the event is paired again: all that has begun, and what can go ahead of the present sitting."""
    sitting = max((game.pairing.round for game in state.group_games if game.started), default=0)

    def goes_ahead(pairing: Pairing) -> bool:
        due = pairing.round <= sitting or plan.format is Format.SWISS
        return due and set(pairing.entrants) <= set(present)

    return [game for game in state.group_games if game.started or goes_ahead(game.pairing)]


def plan_fixtures(plan: Plan, pools: Sequence[Sequence[int]], kept: Sequence[Pairing]) -> list[Fixture]:
    """The games still to be played by the entrants of each pool. This can take a second, and needs no store."""
    if plan.seeds or plan.format in (Format.SWISS, Format.KNOCKOUT):
        return []
    fixed = [pairing.meeting for pairing in kept]
    if plan.format is Format.ROTATING:
        rounds = [rotating_partners(pools[0], fixed, plan.games)]
    else:
        rounds = [round_robin(pool, fixed, plan.games) for pool in pools]
    meetings: list[Meeting] = [meeting for each in zip_longest(*rounds, fillvalue=[]) for meeting in chain(*each)]
    if kept and plan.format is not Format.ROTATING:  # someone who came late has most games left, and must start first
        left = Counter(chain.from_iterable(meetings))
        usual = sorted(left.values())[len(left) // 2] + 1 if left else 0
        meetings.sort(key=lambda meeting: max(left[team] for team in meeting) <= usual)
    return timetable(meetings, _fixtures(kept), plan.boards, plan.cameras)


def advance(store: Store, event_id: int) -> EventState:
    """Free the boards whose games are decided, pair what has become known, and call the next games."""
    with store.database.lock:
        store.summaries.refresh()
        store.summaries.write_missing(event_id)
        version, known = store.events.version(event_id), _latest.get(store)
        if known and version == known.version:
            return known
        state = EventState(store, store.events.load(event_id), known)
        if not state.event.ended:
            before = state
            state = _move(store, state, _pairings_to_take_off(state))
            if _pair_swiss_round(store, state) or _pair_knockout(store, state):
                state = EventState(store, state.event, state)
            state = _move(store, state, _pairings_to_call(state))
            if state is not before:
                if not state.event.idle:
                    store.events.update(event_id, active_s=time.time())
                state.event, version = store.events.load(event_id), store.events.version(event_id)
        _latest[store], state.version = state, version
        return state


def _move(store: Store, state: EventState, pairings: Sequence[Pairing]) -> EventState:
    if not pairings:
        return state
    with store.together():
        for pairing in pairings:
            store.events.move_pairing(pairing)
    return state.moved(pairings)


def _pairings_to_take_off(state: EventState) -> list[Pairing]:
    """A game leaves its board once it is decided, or once one of its players has left."""
    over = (g for g in state.games if g.decided or (g.pairing.stage is Stage.ON_BOARD and state.has_leaver(g)))
    return [game.pairing._replace(stage=Stage.OFF_BOARD) for game in over if game.pairing.stage is not Stage.OFF_BOARD]


def _pair_swiss_round(store: Store, state: EventState) -> bool:
    plan, pairings = state.plan, [game.pairing for game in state.group_games]
    rounds = max((pairing.slot for pairing in pairings), default=0)
    if plan.format is not Format.SWISS or plan.seeds or rounds >= plan.games or not state.groups_over:
        return False
    if len(ranked := state.ranked) < 2:
        return False
    held = [game.pairing for game in state.group_games if not state.called_off(game)]
    played = Counter(entrant for pairing in held for entrant in pairing.entrants)
    if not pairings:  # the order of entry is the seeding, and the top half meets the bottom half
        half = len(ranked) // 2
        ranked = [*chain(*zip(ranked[:half], ranked[half:], strict=False)), *ranked[2 * half :]]
    byes = Counter({entrant: rounds - played[entrant] for entrant in ranked})
    meetings = swiss_round(ranked, [pairing.meeting for pairing in held], byes, later=plan.games - rounds - 1)
    with store.together():
        for fixture in timetable(meetings, _fixtures(pairings), plan.boards, plan.cameras):
            store.events.add_pairing(state.event.id, False, fixture.sitting, rounds + 1, fixture.meeting, fixture.board)
    return True


def _pair_knockout(store: Store, state: EventState) -> bool:
    """Store each tie whose entrants are known, and its walkover. Until it begins, it follows earlier results."""
    changed = False
    for tie in chain(*state.bracket):
        game = state.knockout_games.get((tie.round, tie.slot))
        known = sorted((each for each in tie.entrants if each is not None), key=state.plan.seeds.index)
        wanted = tuple(known) if len(known) == 2 else ()
        stored = (game.pairing.entrants, game.walkover) if game else ((), None)
        if (game and game.matches) or stored == (wanted, tie.winner if wanted else None):
            continue
        changed = True
        with store.together():
            if game and stored[0] != wanted:
                store.events.remove_pairing(game.pairing.id)
            if wanted:
                place = state.event.id, True, tie.round, tie.slot, (wanted[:1], wanted[1:]), None
                pairing_id = game.pairing.id if game and stored[0] == wanted else store.events.add_pairing(*place)
                store.events.set_walkover(pairing_id, tie.winner)
    return changed


def _pairings_to_call(state: EventState) -> list[Pairing]:
    """A game is called once its board and its players have no earlier game left."""
    boards = sorted(range(1, state.plan.boards + 1), key=lambda board: board not in state.plan.cameras)
    taken = set(state.on_board)
    busy = {entrant for game in state.on_board.values() for entrant in game.pairing.entrants}
    called = []
    for pairing in (game.pairing for game in state.games if game.pairing.stage is Stage.WAITING):
        if not all(state.entrants[id_].present for id_ in pairing.entrants):
            continue
        board = pairing.board if pairing.board in boards else next((b for b in boards if b not in taken), None)
        if board and board not in taken and busy.isdisjoint(pairing.entrants):
            called.append(pairing._replace(stage=Stage.ON_BOARD, board=board))
        taken.add(board or 0)
        busy.update(pairing.entrants)
        if taken.issuperset(boards):
            break
    return called


def _fixtures(pairings: Sequence[Pairing]) -> list[Fixture]:
    return [Fixture(pairing.round, pairing.board or 0, pairing.meeting) for pairing in pairings]
