"""Drawing on a video's frames."""

import numpy as np
import pytest

from flickref.exports.overlay import fonts
from flickref.exports.overlay.panel import Corner, Panel
from flickref.exports.overlay.story import Bug, Caption, Row
from flickref.exports.yuv import Canvas, Form
from tests.vision.sources import clips
from vision.sources.frames import PictureFrame
from vision.sources.recording import Recording

LONG = "Maximiliana Featherstonehaugh-Cholmondeley & Ελένη Παπαδοπούλου"


def shown(canvas):
    matrix = "ITU709" if canvas.form.matrix_code == 1 else "ITU601"
    return canvas.video_frame.to_ndarray(format="bgr24", src_colorspace=matrix)


def painted(name, size_px=(960, 540), corner=Corner.TOP_LEFT, caption=None):
    form = Form(size_px)
    canvas = Canvas(PictureFrame(0, np.full((*size_px[::-1], 3), 128, np.uint8)), form)
    rows = Row(name, "#b3261e", 100, 12, 3, hammer=True), Row(LONG, "#1f1d1f", 5, None, 0)
    Panel(Bug("Round 2", rows), caption, corner, form).paint(canvas)
    return canvas.planes[0].astype(int)


@pytest.mark.parametrize(
    "settings",
    [{}, {"colorspace": 1}, {"color_range": 2}, {"pixels": "yuv422p"}, {"pixels": "yuv444p10le"}],
    ids=str,
)
def test_a_frame_keeps_its_size_and_colours(tmp_path, settings):
    frame = next(iter(Recording(clips.write(tmp_path / "clip.mkv", range(2), **settings))))
    assert clips.looks_right(shown(Canvas(frame, Form.like(frame))), within=8)


def test_a_frame_of_another_shape_gets_bars_and_an_odd_row_is_dropped():
    upright, odd = (PictureFrame(0, np.full((*size, 3), 200, np.uint8)) for size in ((200, 100), (101, 201)))
    assert Form.like(odd).size_px == (200, 100)
    assert shown(Canvas(odd, Form.like(odd))).min() > 190
    assert np.flatnonzero(shown(Canvas(upright, Form((200, 100))))[50, :, 1] > 100).tolist() == list(range(74, 124))


@pytest.mark.parametrize("size_px", [(960, 540), (540, 960)])
@pytest.mark.parametrize("corner", Corner)
def test_the_panel_keeps_to_its_corner_with_long_names(size_px, corner):
    picture = painted(LONG, size_px, corner, Caption(1, 0, 1, f"Round 1 to {LONG}", "45 to 20"))
    rows, columns = np.nonzero(np.abs(picture - picture[size_px[1] // 2, size_px[0] // 2]) > 10)
    if corner.startswith("bottom"):
        rows = size_px[1] - rows
    if corner.endswith("right"):
        columns = size_px[0] - columns
    assert 10 < rows.min() < rows.max() < 0.45 * size_px[1]
    assert 10 < columns.min() < columns.max() < 0.7 * min(size_px)


def test_no_name_runs_into_the_figures():
    short, long, unbroken = (painted(name) for name in ("Al", LONG * 3, "W" * 80))
    _, figures = np.nonzero(painted("Al")[35:60] > 150)
    hammer_px = figures[figures > 100].min()
    assert (short[:, hammer_px:] == long[:, hammer_px:]).all()
    assert (short[:, hammer_px:] == unbroken[:, hammer_px:]).all()
    assert (short != long).any()


@pytest.mark.parametrize(("name", "other"), [("Дима", "Миша"), ("李小龍", "王大同"), ("محمد", "سعيد"), ("अनिल", "सुमन")])
def test_a_name_is_written_in_any_script_that_there_is_a_font_for(name, other):
    if not fonts._file_for(name[0]):
        pytest.skip("this system has no font for that script")
    assert (painted(name) != painted(other)).any()  # a font that lacks them would draw the same boxes for both


def test_a_system_with_no_fonts_still_gets_a_score_bug(monkeypatch):
    monkeypatch.setattr(fonts, "_file_for", lambda letter: None)
    assert (painted("Ann") != painted("Bob")).any()
