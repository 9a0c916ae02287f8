"""Draws the score bug, with a caption beside it. Lengths are in units of the height of a name's letters."""

from enum import StrEnum
from math import ceil

from PIL import Image, ImageDraw

from flickref.exports.overlay import fonts
from flickref.exports.overlay.story import Bug, Caption, Row
from flickref.exports.yuv import Canvas, Form, Layer

UNITS_ACROSS, UNITS_DOWN = 28, 36  # the least that the picture holds
LEAST_UNIT_PX, FINENESS = 8, 2  # it is drawn finer and then shrunk, which smooths the shapes
MARGIN, PAD, GAP, ROUNDING = 1.0, 0.55, 0.3, 0.35
HEADING, ROW, COLUMN, BADGE, DISC = 1.3, 1.9, 1.9, 1.3, 0.45
SHORTEST_NAME, LONGEST_NAME = 4.5, 8.5
SMALL, TINY = 0.76, 0.6
BACK, HEADING_BACK, FAULT_BACK = "#12171ceb", "#05080beb", "#a32219f2"
WHITE, GREY, GOLD, DARK, QUEEN_RED = "#ffffff", "#b4bec8", "#f3c969", "#12171c", "#d8362c"


class Corner(StrEnum):
    TOP_LEFT = "top-left"
    TOP_RIGHT = "top-right"
    BOTTOM_LEFT = "bottom-left"
    BOTTOM_RIGHT = "bottom-right"


class Panel:
    """The score bug, in its corner, with any caption beside it toward the middle of the picture."""

    def __init__(self, bug: Bug, caption: Caption | None, corner: Corner, form: Form) -> None:
        unit_px = max(LEAST_UNIT_PX, min(form.size_px[0] / UNITS_ACROSS, form.size_px[1] / UNITS_DOWN))
        at_top, at_left = corner.startswith("top"), corner.endswith("left")
        parts = [_draw_bug(bug, FINENESS * unit_px)]
        if caption:
            parts.insert(at_top, _draw_caption(caption, FINENESS * unit_px, parts[0].width / (FINENESS * unit_px)))
        gap_px = round(GAP * unit_px) * FINENESS
        image = Image.new("RGBA", (parts[0].width, sum(part.height + gap_px for part in parts) - gap_px))
        image.paste(parts[0])
        image.paste(parts[-1], (0, image.height - parts[-1].height))
        self._layer = Layer(image.reduce(FINENESS), form)
        margin_px, (width, height) = MARGIN * unit_px, self._layer.size_px
        self._left_px = margin_px if at_left else form.size_px[0] - margin_px - width
        self._top_px = margin_px if at_top else form.size_px[1] - margin_px - height

    def paint(self, canvas: Canvas) -> None:
        self._layer.paint(canvas, self._left_px, self._top_px)


class _Card:
    """A rounded card to draw on, in units."""

    def __init__(self, width: float, height: float, unit_px: float, ink: str) -> None:
        block = 2 * FINENESS  # whole samples of colour, so that the bug doesn't shift when a caption comes
        size = ceil(width * unit_px / block - 1e-6) * block, ceil(height * unit_px / block) * block
        self.image, self._unit_px = Image.new("RGBA", size), unit_px
        self._draw = ImageDraw.Draw(self.image)
        self._draw.rounded_rectangle((0, 0, size[0] - 1, size[1] - 1), ROUNDING * unit_px, ink)

    def band(self, height: float, ink: str) -> None:
        box = (0, 0, self.image.width - 1, height * self._unit_px)
        self._draw.rounded_rectangle(box, ROUNDING * self._unit_px, ink, corners=(True, True, False, False))

    def box(self, x: float, y: float, width: float, height: float, ink: str, rounding: float = 0.05) -> None:
        corners = [self._unit_px * side for side in (x - width / 2, y - height / 2, x + width / 2, y + height / 2)]
        self._draw.rounded_rectangle(corners, rounding * self._unit_px, ink)

    def disc(self, x: float, y: float, radius: float, ink: str) -> None:
        unit_px = self._unit_px
        self._draw.circle((x * unit_px, y * unit_px), radius * unit_px, ink, GREY, max(1, round(unit_px / 14)))

    def text(self, x: float, y: float, words: str, size: float, ink: str, centred: bool = False) -> None:
        size_px = size * self._unit_px
        left_px = x * self._unit_px - (fonts.width_px(words, size_px) / 2 if centred else 0)
        fonts.write(self._draw, left_px, y * self._unit_px, words, size_px, ink)


def _draw_bug(bug: Bug, unit_px: float) -> Image.Image:
    widest = max(fonts.width_px(" ".join(row.name.split()), unit_px) for row in bug.rows) / unit_px
    name_x, name_room = PAD + 2 * DISC + 0.45, min(max(widest, SHORTEST_NAME), LONGEST_NAME)
    labels = ["Coins"] if bug.rows[0].twenties is None else ["20s", "Left"]
    badge_x = name_x + name_room + BADGE / 2 + 0.15
    *columns_x, score_x = (badge_x + BADGE / 2 + COLUMN * (n + 0.5) for n in range(len(labels) + 1))
    score_x += 0.25
    card = _Card(score_x + COLUMN / 2 + PAD, HEADING + ROW * len(bug.rows) + 0.3, unit_px, BACK)
    card.band(HEADING, HEADING_BACK)
    card.text(PAD, HEADING / 2, bug.heading, SMALL, GOLD)
    card.text(PAD + 0.45 + fonts.width_px(bug.heading, SMALL * unit_px) / unit_px, HEADING / 2, bug.note, TINY, GREY)
    for x, label in zip((*columns_x, score_x), (*labels, bug.score_label), strict=True):
        card.text(x, HEADING / 2, label, TINY, GREY, centred=True)
    for number, row in enumerate(bug.rows):
        y = HEADING + 0.15 + ROW * (number + 0.5)
        card.disc(PAD + DISC, y, DISC, row.colour)
        _draw_name(card, name_x, y, row.name, name_room * unit_px, unit_px)
        _draw_badge(card, badge_x, y, row)
        for x, count in zip(columns_x, (row.twenties, row.left)[-len(labels) :], strict=True):
            card.text(x, y, "\N{EN DASH}" if count is None else str(count), 0.95, WHITE, centred=True)
        card.box(score_x, y, COLUMN, ROW - 0.35, GOLD, 0.2)
        card.text(score_x, y, str(row.score), 1.15 if row.score < 100 else 0.9, DARK, centred=True)
    return card.image


def _draw_name(card: _Card, x: float, y: float, name: str, room_px: float, unit_px: float) -> None:
    size = 1.0 if len(fonts.wrapped(name, unit_px, room_px + 1, 2)) == 1 else SMALL
    lines = fonts.wrapped(name, size * unit_px, room_px + 1, 2)
    partners = name.split(" & ")
    if len(lines) > 1 and len(partners) == 2:
        lines = [fonts.wrapped(partner, size * unit_px, room_px, 1)[0] for partner in partners]
    for number, line in enumerate(lines):
        card.text(x, y + 1.1 * size * (number - (len(lines) - 1) / 2), line, size, WHITE)


def _draw_badge(card: _Card, x: float, y: float, row: Row) -> None:
    if row.hammer:
        card.box(x, y + 0.1, 0.2, 0.9, GOLD)
        card.box(x, y - 0.3, 0.85, 0.38, GOLD, 0.08)
    if row.queen:
        card.disc(x, y, DISC, QUEEN_RED)
        card.text(x, y, "Q", TINY, WHITE, centred=True)


def _draw_caption(caption: Caption, unit_px: float, width: float) -> Image.Image:
    back, ink = (FAULT_BACK, WHITE) if caption.is_fault else (GOLD, DARK)
    lines = [
        (line, size)
        for words, size in ((caption.headline, 1.1), (caption.detail, 0.85))
        if words
        for line in fonts.wrapped(words, size * unit_px, (width - 2 * PAD) * unit_px, 3)
    ]
    card, y = _Card(width, 0.7 + sum(1.25 * size for _, size in lines), unit_px, back), 0.35
    for line, size in lines:
        card.text(PAD, y + 0.625 * size, line, size, ink)
        y += 1.25 * size
    return card.image
