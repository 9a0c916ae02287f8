"""One scene through one camera, for drawing many pictures of it."""

from collections.abc import Sequence

from calibration.arrays import Array
from calibration.camera import Camera
from referee.model.board import CrokinoleBoard
from tools.render.arms import Arm, draw_arm
from tools.render.boards import draw_board
from tools.render.canvas import Canvas
from tools.render.discs import Piece, draw_piece, draw_shadow
from tools.render.scene import Scene


class Stage:
    def __init__(self, scene: Scene, camera: Camera) -> None:
        self.scene, self.camera = scene, camera
        pegs = scene.board.pegs_mm if isinstance(scene.board, CrokinoleBoard) else ()
        self._empty = self._with(draw_board(scene, camera), [Piece(scene.body.peg, peg) for peg in pegs])
        self._resting: list[Piece] = []
        self._still = self._empty

    def picture(self, pieces: Sequence[Piece], arms: Sequence[Arm] = ()) -> Array:
        """A clean picture, without a camera's noise or blur."""
        return self.canvas(pieces, arms).picture

    def canvas(self, pieces: Sequence[Piece], arms: Sequence[Arm] = ()) -> Canvas:
        """Pieces with no smear are drawn again only when one of them changes."""
        resting = [piece for piece in pieces if not any(piece.smear_mm)]
        if resting != self._resting:
            self._resting, self._still = resting, self._with(self._empty, resting)
        canvas = self._with(self._still, [piece for piece in pieces if any(piece.smear_mm)])
        for arm in arms:
            draw_arm(canvas, self.scene, arm)
        return canvas

    def _with(self, canvas: Canvas, pieces: list[Piece]) -> Canvas:
        canvas = canvas.copy()
        lens = complex(*self.camera.position_mm[:2])
        for piece in pieces:
            draw_shadow(canvas, self.scene, piece)
        for piece in sorted(pieces, key=lambda each: (each.lift_mm, -abs(complex(*each.at_mm) - lens))):
            draw_piece(canvas, self.scene, piece)
        return canvas
