import numpy as np
import pytest

from referee.board import Colour, Game
from tools.render.discs import Piece
from tools.render.stills import random_still
from tools.training import examples
from tools.training.examples import Target
from tools.training.held_out import measure
from vision.detection.inputs import HINTS


def test_a_seed_gives_the_same_picture_and_another_seed_does_not():
    first, again, other = (random_still(seed, Game.CARROM, 30, (320, 240)).picture for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).mean() > 0.5


def test_a_disc_is_drawn_where_the_camera_puts_it(stage_of):
    stage, fit = stage_of(Game.CROKINOLE, 45)
    piece = Piece(stage.scene.looks[Colour.SECOND], (150, -40))
    rows, columns = np.nonzero(stage.canvas([piece]).heights_mm == np.float32(piece.top_mm))
    assert (columns.mean(), rows.mean()) == pytest.approx(fit.camera.to_px(piece.at_mm, piece.top_mm), abs=0.3)


def test_the_held_out_measure_counts_discs():
    counts, misses_mm, _ = measure(Game.CROKINOLE, (0, 20), range(4))
    assert counts["right"] >= 0.9 * counts["discs"] > 10
    assert np.median(misses_mm) < 0.6


def test_training_resumes_exactly_and_exports_a_net_that_opencv_runs(tmp_path, monkeypatch):
    torch = pytest.importorskip("torch")
    pytest.importorskip("onnx")
    import cv2

    from tools.training import train
    from tools.training.batches import Batches

    monkeypatch.setattr(examples, "SCENES_A_SHARD", 1)
    monkeypatch.setattr(train, "HALF_BATCH", 2)
    for shard in (0, 1):
        examples.write_shard(tmp_path, shard)
    assert np.load(tmp_path / "0000.layers.npy")[0, HINTS + Target.DISC].any()
    batches, trainer, resumed = Batches(tmp_path), train.Trainer(), train.Trainer()
    trainer.learn(batches, 10)
    trainer.save(tmp_path / "checkpoint.pt")
    resumed.load(tmp_path / "checkpoint.pt")
    for each in (trainer, resumed) * 2:
        each.learn(batches, 10)
    assert all(map(torch.equal, trainer.net.parameters(), resumed.net.parameters()))

    trainer.export(tmp_path / "net.onnx")
    net, given = (
        cv2.dnn.readNetFromONNX(str(tmp_path / "net.onnx")),
        (torch.rand(1, 3, 384, 384), torch.rand(1, HINTS, 96, 96)),
    )
    for name, tensor in zip(("view", "hints"), given, strict=True):
        net.setInput(tensor.numpy(), name)
    assert np.allclose(net.forward(), trainer.net(*given).detach().numpy(), atol=1e-3)


def test_the_checker_trains_and_exports_a_net_that_opencv_runs(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    pytest.importorskip("onnx")
    import cv2

    from tools.training import candidates, train_checker

    monkeypatch.setattr(candidates, "SCENES_A_SHARD", 2)
    candidates.write_shard(tmp_path, 0)
    monkeypatch.setattr("sys.argv", ["", str(tmp_path), "--out", str(tmp_path / "net.onnx"), "--steps", "40"])
    train_checker.main()

    given = train_checker.Examples(tmp_path)
    net = cv2.dnn.readNetFromONNX(str(tmp_path / "net.onnx"))
    for name, tensor in zip(("closeups", "proposed"), given.plain(np.arange(len(given.truths))), strict=True):
        net.setInput(tensor.numpy(), name)
    assert ((net.forward().ravel() > 0) == given.truths).mean() > 0.8
