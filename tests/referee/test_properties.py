"""Seeded random games under every rule set."""

from collections import Counter
from contextlib import suppress
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.analysis.report.swings import report
from referee.analysis.shots.kinds import tries
from referee.analysis.statistics import tallies
from referee.model import log
from referee.model.board import Game
from referee.model.match import MarkKind
from referee.model.observed import Gap, Shot
from referee.model.refusal import Refusal
from referee.model.settings import RULE_SETS, Offence
from referee.replay import replay
from referee.rules.house_rules import parse_rules, rules_text
from tests.referee.kit import BLACK, DITCH, FIFTEEN, FIVE, HOLE, QUEEN, STRIKER, TEN, WHITE, Carrom, Crokinole

SHOTS = 36
ENDS = (HOLE, DITCH, FIFTEEN, FIFTEEN, TEN, FIVE)


def crokinole_turn(play, match, rng):
    if match.rounds and match.rounds[-1].finished:
        play.clear()
    hits = rng.sample(list(play.discs), min(len(play.discs), rng.randrange(3)))
    colour = match.sides[match.now.side or 0].discs
    play.shoot(colour, rng.choice(ENDS), hits=hits, moves={id_: rng.choice(ENDS) for id_ in hits})
    lying = play.log[-1].before + play.log[-1].after
    play.discs = {p.id: next(d for d in lying if (d.id, d.at_mm) == (p.id, p.at_mm)) for p in play.last.discs}
    play.settle()


def carrom_turn(play, match, rng):
    if match.rounds and match.rounds[-1].finished:
        play.set_up()
    pieces = [disc.colour for disc in play.discs.values()]
    pocketed = rng.sample(pieces, min(len(pieces), rng.choice((0, 1, 1, 2, 4)))) + [STRIKER] * (rng.random() < 0.15)
    start = next((mark.at_mm for mark in match.now.marks if mark.kind is MarkKind.START), None)
    play.strike(match.now.seat or 0, *pocketed, start=start)
    play.put_back(*(mark.colour for mark in play.last.marks if mark.kind is MarkKind.PUT_BACK))


def random_game(name, seed):
    """Players who do as the referee says. Gives the play, and the match as it stood after each shot."""
    crokinole, rng = RULE_SETS[name].game is Game.CROKINOLE, Random(seed)
    play = Crokinole(name, discs=3) if crokinole else Carrom(name)
    matches = [play.match]
    while len(matches) <= SHOTS and not matches[-1].finished:
        (crokinole_turn if crokinole else carrom_turn)(play, matches[-1], rng)
        matches.append(play.match)
    return play, matches


@pytest.mark.parametrize("name", RULE_SETS)
def test_pieces_are_conserved_a_score_never_falls_and_calls_stand(name, seed=1):
    play, matches = random_game(name, seed)
    final = matches[-1]
    assert (replay(tuple(play.log)), play.unsure, final.warnings) == (final, [], ())
    assert final.score == tuple(map(sum, zip(*(round_.awarded for round_ in final.rounds), strict=True)))
    for earlier, later in pairwise(matches):
        assert all(was <= now for was, now in zip(earlier.score, later.score, strict=True))
        assert later.shots[:-1] == earlier.shots
    for round_ in final.rounds:
        shot_by, twenties = Counter(), Counter()
        for shot in round_.shots:
            lying = Counter(disc.side if final.game is Game.CROKINOLE else disc.colour for disc in shot.discs)
            if final.game is Game.CROKINOLE:
                shot_by[shot.side] += 1
                twenties.update(dict(enumerate(shot.twenties)))
                assert lying + twenties <= shot_by
            else:
                back = Counter(mark.colour for mark in shot.marks if mark.kind is MarkKind.PUT_BACK)
                assert lying == Counter(d.colour for d in shot.observed.before) - Counter(shot.pocketed) + back
                assert lying <= Counter({WHITE: 9, BLACK: 9, QUEEN: 1})


def random_entry(rng, entries):
    """Any correction at all, sensible or not."""
    shot = rng.choice([id_ for id_, e in enumerate(entries) if isinstance(e, Shot | log.AddShot | log.TypedRound)])
    maybe, side = rng.choice((shot, None, None, 0)), rng.randrange(3)
    seen = rng.choice([entry for entry in entries if isinstance(entry, Shot)])
    disc = rng.choice((*seen.after, seen.disc))
    return rng.choice(
        [
            log.SetVerdict(shot, rng.random() < 0.5),
            log.CallFoul(shot, rng.choice(list(Offence))),
            log.SetPocketed(shot, tuple(rng.choices((WHITE, BLACK, QUEEN, STRIKER), k=side))),
            log.AddShot(maybe, rng.choice((None, side)), pocketed=(disc.colour,)),
            log.SetValue(disc.id, 5, maybe),
            log.SetColour(disc.id, rng.choice((*seen.before, disc)).colour, maybe),
            log.AddDisc(disc.colour, disc.at_mm, maybe),
            log.RemoveDisc(disc.id, maybe),
            log.AddTwenty(side, rng.choice((1, -1)), maybe),
            log.SetTurn(side, maybe),
            log.SetWhite(side, maybe),
            log.TypedRound((side, 1), shot=maybe),
            log.Rejudge(rng.choice(list(RULE_SETS.values()))),
            log.Setup(rng.choice(list(RULE_SETS.values())), rng.choice((None, 2, 3, 4))),
            log.Names(("A", "B", "C")[:side], (10.0, 200.0, 90.0)[:side]),
            Gap(0, 1, "Lost."),
            *(kind(maybe) for kind in (log.EndRound, log.EndMatch, log.DiscardWarmUp)),
            *(kind(shot) for kind in (log.DeleteShot, log.JoinRounds, log.ConfirmRound)),
            *(kind() for kind in (log.Undo, log.Redo, log.SwapSides)),
        ]
    )


@pytest.mark.parametrize("name", ["nca", "classic", "three-player", "traditional", "points", "icf", "vortex"])
def test_any_corrections_on_a_faulty_log_replay_and_can_be_undone(name, seed=0):
    played, rng = random_game(name, seed)[0].log, Random(seed)
    for _ in range(2):
        entries = played[:4] + [entry for entry in played[4:] if rng.random() < 0.9]
        for _ in range(8):
            before, entry = replay(entries), random_entry(rng, entries)
            entries.append(entry)
            after = replay(entries)
            assert min(after.score) >= 0 and len(tallies(after)) == len(after.seats)
            assert len(report(after).swings) == len(after.shots) >= len(tries(after))
            if isinstance(entry, log.Correction):
                undone = replay([*entries, log.Undo()])
                assert (undone.rounds, undone.now, undone.sides) == (before.rounds, before.now, before.sides)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.sampled_from(["target", "scoring", "name", "rules", "combinations"]), st.text(max_size=12), st.binary(max_size=4)
)
def test_any_rules_file_is_read_or_refused(key, value, tail):
    with suppress(Refusal):
        assert parse_rules(rules_text(f'rules = "nca"\n{key} = {value}'.encode() + tail)).game is Game.CROKINOLE
