"""The cheapest choice of options under limits on their sums: a linear programme, which HiGHS solves."""

from collections.abc import Mapping
from dataclasses import dataclass

import highspy

WHOLE = 1e-6  # how near to 0 or 1 an option's share must be


@dataclass(frozen=True)
class Limits:
    """Each sum lies between its `least` and its `most`. The terms of the sums are listed option by option."""

    least: list[float]
    most: list[float]
    starts: list[int]  # where each option's terms begin, and then where the last one's end
    sums: list[int]  # the sum that each term is in
    factors: list[float]


def cheapest_choice(costs: list[float], limits: Limits) -> list[int] | None:
    """The indices of the options to take, or none if no choice keeps the limits."""
    problem, solver = highspy.HighsLp(), highspy.Highs()
    problem.num_col_, problem.col_cost_ = len(costs), costs
    problem.col_lower_, problem.col_upper_ = [0] * len(costs), [1] * len(costs)
    problem.num_row_, problem.row_lower_, problem.row_upper_ = len(limits.least), limits.least, limits.most
    matrix = problem.a_matrix_
    matrix.start_, matrix.index_, matrix.value_ = limits.starts, limits.sums, limits.factors
    for name, value in (("output_flag", False), ("presolve", "off"), ("threads", 1)):
        solver.setOptionValue(name, value)
    # Whole options are far slower to insist on, and nearly always what is cheapest anyway.
    for integrality in ([], [highspy.HighsVarType.kInteger] * len(costs)):
        problem.integrality_ = integrality
        solver.passModel(problem)
        solver.run()
        if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return None
        shares = solver.getSolution().col_value
        if not any(WHOLE < share < 1 - WHOLE for share in shares):
            break
    return [option for option, share in enumerate(shares) if share > 0.5]


def best_pairs(gains: Mapping[tuple[int, int], float]) -> list[tuple[int, int]]:
    """The (row, column) pairs that gain most together, with each row and each column in at most one."""
    pairs = [pair for pair, gain in gains.items() if gain > 0]
    rows, columns = {row for row, _ in pairs}, {column for _, column in pairs}
    if len(rows) == len(columns) == len(pairs):
        return pairs
    first_column = max(rows) + 1
    count = first_column + max(columns) + 1
    sums = [each for row, column in pairs for each in (row, first_column + column)]
    limits = Limits([0] * count, [1] * count, list(range(0, len(sums) + 1, 2)), sums, [1] * len(sums))
    return [pairs[option] for option in cheapest_choice([-gains[pair] for pair in pairs], limits) or ()]
