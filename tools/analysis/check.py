"""Check the chances and the advice on simulated matches that nothing was fitted on. Each part takes about a minute."""

import argparse
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from referee.analysis.advice.adviser import Adviser, NoAdvice
from referee.analysis.advice.outcomes import GOALS, Outcomes, Scorer
from referee.analysis.physics.records import imagined_disc, places_of
from referee.analysis.physics.vectors import place
from referee.analysis.report.chances import chances
from referee.analysis.shots.turns import Turn
from referee.model.board import Game
from referee.model.match import Match
from referee.model.settings import RULE_SETS
from referee.replay import replay
from tools.analysis.fit_chances import scripted_match, situations_and_results
from tools.analysis.matches import Played, play_matches
from tools.simulator.physics import Flick, UnevenSlides

RULES = {Game.CROKINOLE: ("nca", "classic", "three-player"), Game.CARROM: ("traditional", "icf", "points")}
ROUNDS = {Game.CROKINOLE: 4, Game.CARROM: 2}  # in a match that is advised on
SURFACES, POSITIONS, TRIES = 24, 8, 400  # for advice: matches, shots asked about in each, and plays of each flick


def show_fifths(what: str, pairs: list[tuple[float, float]]) -> None:
    """`pairs` are a stated chance and what happened."""
    stated, happened = np.array(pairs).T
    fifths = [rows for fifth in range(5) if (rows := np.minimum(stated * 5, 4).astype(int) == fifth).any()]
    cells = [f"{stated[rows].mean():.0%} > {happened[rows].mean():.0%} ({rows.sum()})" for rows in fifths]
    worst = max(abs(stated[rows].mean() - happened[rows].mean()) for rows in fifths)
    print(f"{what}, stated > happened (cases): {'; '.join(cells)}. Worst: {100 * worst:.1f} points.", flush=True)


def check_chances(game: Game, first_seed: int) -> None:
    def pairs(matches: Iterator[Match]) -> list[tuple[float, float]]:
        cases = (case for match in matches for case in situations_and_results(match))
        return [pair for situation, shares in cases for pair in zip(chances(situation), shares, strict=True)]

    for rules in RULES[game]:
        count = 30 if game is Game.CROKINOLE else 12
        played = (each for seed in range(20) for each in play_matches(RULE_SETS[rules], count, 1, first_seed + seed))
        show_fifths(f"Winning, {rules}", pairs(replay(each.log) for each in played))
    scripted = (scripted_match(RULES[game][0], first_seed + seed) for seed in range(150))
    show_fifths(f"Winning, {RULES[game][0]}, the simulator's players", pairs(scripted))


def check_advice(game: Game, first_seed: int) -> None:
    odds, gains, asked, refused = [], [], 0, 0
    for seed in range(first_seed, first_seed + SURFACES):
        played = play_matches(RULE_SETS[RULES[game][seed % 2]], 1, ROUNDS[game], seed, with_paths=True)[0]
        adviser, rng = Adviser(replay(played.log)), np.random.default_rng(seed)
        for shot in rng.choice(list(adviser.turns), POSITIONS, replace=False).tolist():
            turn, asked = adviser.turns[shot], asked + 1
            try:
                options = adviser.advise(shot).options
            except NoAdvice:
                refused += 1
                continue
            if not (options and turn.seen):
                continue
            own = truly(played, turn, place(turn.seen.disc), played.velocities[shot], rng)
            advised = [truly(played, turn, option.start, option.velocity, rng) for option in options]
            gains.append(advised[0].points - own.points)
            for option, outcome in zip(options, advised, strict=True):
                goal = GOALS.index(option.goal)
                odds += [(option.odds, outcome.met[goal]), (option.played_odds, own.met[goal])]
    print(f"Advice, {game}: {asked} shots; {refused} refused; {asked - refused - len(gains)} with nothing better.")
    print(f"The first option beat the shot played in {sum(gain > 0 for gain in gains)} of {len(gains)} positions,")
    print(f"by {np.mean(gains):.2f} points on average.")
    show_fifths("The advised shots' success", odds[::2])
    show_fifths("The played shots' success", odds[1::2])


def truly(played: Played, turn: Turn, start: complex, velocity: complex, rng: np.random.Generator) -> Outcomes:
    """The mean outcome of a flick at the player's true scatter on the true surface. The advice knows neither."""
    scatter, situation = played.scatters[turn.shot.side], turn.before
    errors = np.exp(rng.normal(0, scatter.speed, TRIES) + 1j * rng.normal(0, scatter.aim_rad, TRIES))
    flick, starts = Flick(imagined_disc(situation.shot_colour, start), velocity), np.full(TRIES, start)
    flicks = [replace(flick, velocity=velocity * error) for error in errors.tolist()]
    slides = UnevenSlides(situation.board, places_of(starts, [situation.discs]), flicks, played.surface).to_rest()
    return Outcomes(*(each.mean(axis=0) for each in Scorer(situation, turn.seat).outcomes(slides, starts)))


def main() -> None:
    parts = {"chances": check_chances, "advice": check_advice}
    parser = argparse.ArgumentParser("python -m tools.analysis.check", description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("game", type=Game, choices=list(Game))
    parser.add_argument("--final", action="store_true", help="use the seeds that are kept out of tuning")
    args = parser.parse_args()
    parts[args.part](args.game, 2000 if args.final else 1000)


if __name__ == "__main__":
    main()
