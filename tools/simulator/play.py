"""Plays a script."""

from random import Random

from calibration.camera import Camera
from referee.model.board import Board, CarromBoard, Colour, CrokinoleBoard, Game
from referee.model.observed import Calibrated, Observation, Palette
from tools.simulator import carrom, crokinole
from tools.simulator.players import Players, Script, Unplayable

TAKES = 30  # a script that runs into a position where its next step can't be played starts again
OVERHEAD = Camera((1280, 720), 1000.0, (0.0, 0.0, 0.0), (0.0, 0.0, 1200.0))
PALETTES = {
    Game.CROKINOLE: ((Colour.FIRST, "#b3261e"), (Colour.SECOND, "#1f1d1f"), (Colour.THIRD, "#2456a6")),
    Game.CARROM: ((Colour.WHITE, "#e8d7b0"), (Colour.BLACK, "#1f1d1f"), (Colour.QUEEN, "#b3261e")),
}


def game_of(script: Script) -> Game:
    if script.rules not in crokinole.RULES + carrom.RULES:
        raise ValueError(f'The players know {", ".join(crokinole.RULES + carrom.RULES)}; not "{script.rules}".')
    if script.players not in ((3,) if script.rules == "three-player" else (2, 4)):
        raise ValueError(f"{script.rules} is not played by {script.players}.")
    return Game.CARROM if script.rules in carrom.RULES else Game.CROKINOLE


def play(script: Script, board: Board | None = None) -> Players:
    """The players once they have finished, with their table and the truth about their rounds."""
    board = board or (CarromBoard() if game_of(script) is Game.CARROM else CrokinoleBoard())
    for take in range(TAKES):
        rng = Random(script.seed * TAKES + take)
        if isinstance(board, CarromBoard):
            players: Players = carrom.CarromPlayers(script, board, rng)
        else:
            players = crokinole.CrokinolePlayers(script, board, rng)
        try:
            players.play()
        except Unplayable:
            if take == TAKES - 1:
                raise
        else:
            break
    return players


def exact_log(players: Players, camera: Camera = OVERHEAD) -> list[Observation]:
    """What a perfect camera would have logged."""
    board = players.table.board
    colours = PALETTES[board.game][: players.sides if board.game is Game.CROKINOLE else None]
    return [Calibrated(0.0, board, camera.numbers()), Palette(0.0, colours), *players.table.log]
