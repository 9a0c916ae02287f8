"""When and where each meeting is played, and who shoots first. All of these are shared out evenly."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from referee.model.teams import Meeting

CAMERA_WEIGHT = 100  # a turn under a camera matters more than which of the other boards one gets
UNUSED_CAMERA_COST = 10**9


@dataclass(frozen=True)
class Fixture:
    sitting: int  # the games of a sitting are played side by side
    board: int  # from 1
    meeting: Meeting


def timetable(
    meetings: Sequence[Meeting], fixed: Sequence[Fixture], boards: int, cameras: Collection[int] = ()
) -> list[Fixture]:
    """Places `meetings`, the first ones earliest, in the sittings after those that are `fixed`."""
    from scipy.optimize import linear_sum_assignment  # slow to import

    first_sitting = 1 + max((fixture.sitting for fixture in fixed), default=0)
    on_board = Counter((entrant, f.board) for f in fixed for team in f.meeting for entrant in team)
    filmed = Counter(entrant for f in fixed if f.board in cameras for team in f.meeting for entrant in team)

    def cost(meeting: Meeting, board: int) -> int:
        entrants = (*meeting[0], *meeting[1])
        camera = sum(CAMERA_WEIGHT * filmed[e] ** 2 for e in entrants) if board in cameras else UNUSED_CAMERA_COST
        return camera + sum(on_board[entrant, board] ** 2 for entrant in entrants)

    fixtures = []
    ordered = with_even_starts(meetings, [fixture.meeting for fixture in fixed])
    for number, sitting in enumerate(_sittings(ordered, boards), first_sitting):
        games, places = linear_sum_assignment([[cost(each, b) for b in range(1, boards + 1)] for each in sitting])
        for game, place in zip(games.tolist(), places.tolist(), strict=True):
            fixtures.append(fixture := Fixture(number, place + 1, sitting[game]))
            entrants = (*fixture.meeting[0], *fixture.meeting[1])
            on_board.update((entrant, fixture.board) for entrant in entrants)
            filmed.update(entrants if fixture.board in cameras else ())
    return sorted(fixtures, key=lambda fixture: (fixture.sitting, fixture.board))


def with_even_starts(meetings: Sequence[Meeting], fixed: Sequence[Meeting]) -> list[Meeting]:
    """Each meeting with the team that is owed the first shot in front."""
    import networkx  # slow to import

    surplus = Counter[int]()  # games begun, less games that the opponent began

    def count(meeting: Meeting, times: int = 1) -> None:
        surplus.update(dict.fromkeys(meeting[0], times) | dict.fromkeys(meeting[1], -times))

    for meeting in fixed:
        count(meeting)
    result = []
    for one, other in meetings:
        in_order = sum(surplus[e] for e in one) <= sum(surplus[e] for e in other)
        result.append((one, other) if in_order else (other, one))
        count(result[-1])

    # Turning round every game of a chain passes a first shot from the entrant at one end to the one at the other.
    chains = networkx.DiGraph([(one[0], other[0], {"n": n}) for n, (one, other) in enumerate(result) if len(one) == 1])
    for rich in sorted(chains, key=lambda entrant: -surplus[entrant]):
        while surplus[rich] - min(surplus[entrant] for entrant in chains) > 2:
            path = min(networkx.single_source_shortest_path(chains, rich).values(), key=lambda p: surplus[p[-1]])
            if surplus[rich] - surplus[path[-1]] <= 2:
                break
            for a, b in networkx.utils.pairwise(path):
                chains.add_edge(b, a, n=(n := chains.edges[a, b]["n"]))
                chains.remove_edge(a, b)
                result[n] = (b,), (a,)
                count(result[n], 2)
    return result


def _sittings(meetings: Sequence[Meeting], boards: int) -> list[list[Meeting]]:
    """Each meeting goes in the first sitting that has a free board and none of its players."""
    sittings: list[list[Meeting]] = []
    busy: dict[int, int] = defaultdict(int)  # for each entrant, a bit for each sitting
    full = 0
    for meeting in meetings:
        entrants, taken = (*meeting[0], *meeting[1]), full
        for entrant in entrants:
            taken |= busy[entrant]
        free = ~taken & (taken + 1)  # its lowest clear bit
        if free.bit_length() > len(sittings):
            sittings.append([])
        (sitting := sittings[free.bit_length() - 1]).append(meeting)
        for entrant in entrants:
            busy[entrant] |= free
        if len(sitting) == boards:
            full |= free
    return sittings
