"""The names of the goals that a shot may have, and which of them one met."""

from referee.analysis.shots.situations import CrokinoleSituation, Situation
from referee.model.board import Colour
from referee.model.drill import Goal
from referee.model.observed import Shot, Way

TITLES = {
    Goal.TAKEOUT_AND_TWENTY: "Takeout and 20",
    Goal.DOUBLE_TAKEOUT: "Double takeout",
    Goal.TWENTY: "A 20",
    Goal.TAKEOUT_AND_STAY: "Takeout and stay",
    Goal.TAKEOUT: "Takeout",
    Goal.HIT: "A hit",
    Goal.STAY: "Reach the 15",
    Goal.TWO_COINS: "Two coins",
    Goal.QUEEN: "The queen",
    Goal.COIN: "A coin",
    Goal.NO_FOUL: "A safe stroke",
}


def goals_met(before: Situation, shot: Shot, valid: bool, after: Situation) -> set[Goal]:
    if not valid:
        return set()
    if isinstance(before, CrokinoleSituation) and isinstance(after, CrokinoleSituation):
        twenties = [now - was for was, now in zip(before.twenties, after.twenties, strict=True)]
        twenty, lying = twenties[before.side] > 0, {disc.id for disc in after.discs}
        takeouts = sum(disc.id not in lying for disc in before.targets) - (sum(twenties) - twenties[before.side])
        met = {
            Goal.TAKEOUT_AND_TWENTY: takeouts > 0 and twenty,
            Goal.DOUBLE_TAKEOUT: takeouts > 1,
            Goal.TWENTY: twenty,
            Goal.TAKEOUT_AND_STAY: takeouts > 0 and (twenty or shot.disc.id in lying),
            Goal.TAKEOUT: takeouts > 0,
            Goal.HIT if before.targets else Goal.STAY: True,
        }
    else:
        assert not isinstance(before, CrokinoleSituation)
        down = {exit_.disc for exit_ in shot.exits if exit_.way is Way.POCKET}
        coins = sum(disc.id in down for disc in before.own_coins)
        queen = any(disc.id in down and disc.colour is Colour.QUEEN for disc in before.discs)
        met = {Goal.TWO_COINS: coins > 1, Goal.QUEEN: queen, Goal.COIN: coins > 0, Goal.NO_FOUL: True}
    return {goal for goal, is_met in met.items() if is_met}
