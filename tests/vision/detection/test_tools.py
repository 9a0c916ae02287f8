import numpy as np
import pytest

from calibration.nets import ask
from referee.model.board import Colour, Game
from tools.render.discs import Piece
from tools.render.stills import random_still
from tools.training import examples
from tools.training.examples import Target
from tools.training.held_out import measure
from vision.detection import proposer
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
    counts, misses_mm, _ = measure(random_still(seed, Game.CROKINOLE, 6 * seed, held_out=True) for seed in range(4))
    assert counts["right"] >= 0.9 * counts["discs"] > 10
    assert np.median(misses_mm) < 0.6


def test_training_resumes_exactly(tmp_path):
    torch = pytest.importorskip("torch")
    from tools.training.loop import train

    def trained(checkpoint, fail_at=None):
        torch.manual_seed(0)
        net, calls = torch.nn.Sequential(torch.nn.Conv2d(2, 3, 1)), iter(range(1000))

        def losses(rng):
            if next(calls) == fail_at:
                raise KeyboardInterrupt
            return {"size": net(torch.tensor(rng.random((4, 2, 1, 1), np.float32))).square().mean()}

        train(net, losses, 130, 0.01, tmp_path / checkpoint)
        return net.parameters()

    with pytest.raises(KeyboardInterrupt):
        trained("cut.pt", fail_at=110)
    assert all(map(torch.equal, trained("cut.pt"), trained("whole.pt")))


def test_training_starts_from_the_shipped_net_as_it_is():
    torch = pytest.importorskip("torch")
    pytest.importorskip("onnx")
    from tools.training.net import DiscNet, load_exported

    net, view, hints = DiscNet(), torch.rand(1, 3, 384, 384), torch.rand(1, HINTS, 96, 96)
    load_exported(net, proposer.SMALL_NET, view, hints)
    shipped = ask(proposer.SMALL_NET, view=view.numpy(), hints=hints.numpy())
    assert np.allclose(net(view, hints).detach().numpy(), shipped, atol=0.05)


def test_an_example_marks_its_discs(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "SCENES_A_SHARD", 1)
    examples.write_shard(tmp_path, 0)
    assert np.load(tmp_path / "0000.layers.npy")[0, HINTS + Target.DISC].any()
