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

        def losses(step):
            if next(calls) == fail_at:
                raise KeyboardInterrupt
            return {
                "size": net(torch.tensor(np.random.default_rng(step).random((4, 2, 1, 1), np.float32))).square().mean()
            }

        train(net, losses, 130, 0.01, tmp_path / checkpoint)
        return net.parameters()

    with pytest.raises(KeyboardInterrupt):
        trained("cut.pt", fail_at=110)
    assert all(map(torch.equal, trained("cut.pt"), trained("whole.pt")))


def test_training_starts_from_the_shipped_nets_as_they_are():
    torch = pytest.importorskip("torch")
    pytest.importorskip("onnx")
    from tools.training.disc_nets import Head, SmallNet
    from tools.training.net import load_exported

    given = {"view": torch.rand(1, 3, 384, 384), "hints": torch.rand(1, HINTS, 96, 96)}
    features = {"features": torch.randn(1, 1536, 32, 32)}
    for net, path, inputs in ((SmallNet(), proposer.SMALL_NET, given), (Head(), proposer.HEAD, given | features)):
        load_exported(net, path)
        shipped = ask(path, **{name: each.numpy() for name, each in inputs.items()})
        assert np.allclose(net.eval()(**inputs).detach().numpy(), shipped, atol=0.01)


def test_the_comparison_net_trains_and_is_exported_for_any_number_of_pieces(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    pytest.importorskip("onnx")
    from tools.training import comparison_examples, train_comparison

    monkeypatch.setattr(comparison_examples, "SCENES_A_SHARD", 1)
    comparison_examples.write_shard(tmp_path, 0)
    monkeypatch.setattr("sys.argv", ["", str(tmp_path), f"--out={tmp_path / 'net.onnx'}", "--steps=2", "--shards=1"])
    train_comparison.main()
    given = {"close_ups": np.zeros((1, 5, 3, 32, 24)), "facts": np.zeros((1, 5, 7)), "weights": np.ones((1, 5))}
    assert ask(tmp_path / "net.onnx", **given).shape == (1, 5, 8)


def test_an_example_marks_its_discs(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "SCENES_A_SHARD", 1)
    examples.write_shard(tmp_path, 0)
    assert np.load(tmp_path / "0000.layers.npy")[0, HINTS + Target.DISC].any()
