"""A simulated table under a puppet's camera. Its stills go through the real pipeline, as they would in a worker."""

from functools import cache

from flickref.jpegs import jpeg
from flickref.live.messages import Preview, Surveyed
from referee.model.board import Colour, Game
from tools.render.discs import Piece
from tools.simulator.film import Clip
from tools.simulator.players import Script
from tools.simulator.scenery import Style
from tools.simulator.troubles import Trouble, TroubledFilm
from vision.pipeline import observe
from vision.table.memory import readable
from vision.table.recall import Recall

MARK_MM = (110.0, -110.0)


@cache
def club_table(game=Game.CROKINOLE, marked=False):
    """The mark is a whole disc that never moves, so that it fools any net."""
    script = Script("nca" if game is Game.CROKINOLE else "traditional", 0, "any")
    film = TroubledFilm(Clip(script, Style.CLUB, (720, 540), noise=1), Trouble.NONE)
    if marked:
        film.marks = [Piece(film.scene.looks[Colour.SECOND if game is Game.CROKINOLE else Colour.BLACK], MARK_MM)]
    return film


def read(camera, frame):
    """Report what a worker would, at the first frame under its latest config."""
    config = camera.config
    recall = Recall(readable(config.tables))
    camera.board.hear(Preview(jpeg(frame)))
    camera.show(*observe([frame], config.game, config.earlier, config.fit, memory=recall))
    camera.board.hear(Surveyed(config.number, recall.survey, jpeg=jpeg(frame)))
