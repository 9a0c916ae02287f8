"""Short plays that hold each rule set's own fouls."""

from tools.simulator.players import Script

FOULS = {
    "classic": Script("classic", 0, "short stays hit_and_stay combination bad_start on_line"),
    "three-player": Script("three-player", 1, "stays hit_and_stay miss bad_start", players=3),
    "icf": Script("icf", 0, "break bad_start striker_with_own jump"),
    "vortex": Script("vortex", 0, "weak_break from_circle nothing hit backward"),
}
