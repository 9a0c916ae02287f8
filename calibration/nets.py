"""Runs the nets that are shipped with the code, with ONNX Runtime."""

import os
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from calibration.arrays import Array

# ONNX Runtime reports its use to Microsoft, unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

ERRORS_ONLY = 3
CPU_FEATURES = 512  # the most that OpenCV numbers


def ask(weights: Path, /, **inputs: Array) -> Array:
    """The first output of the net in this file. Threads may ask at the same time.

    Weights that are integers must have 7 bits, or their products can overflow on x86 processors without VNNI.
    """
    return _run(_load(weights, large=False), inputs)


def ask_large(weights: Path, /, **inputs: Array) -> Array:
    """The same for a net that is slow enough to be worth a second core, and whose weights may have all 8 bits."""
    return _run(_load(weights, large=True), inputs)


def scores_of(logits: Array) -> Array:
    """Log odds as probabilities."""
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _run(session: onnxruntime.InferenceSession, inputs: dict[str, Array]) -> Array:
    return session.run(None, {name: np.ascontiguousarray(batch, np.float32) for name, batch in inputs.items()})[0]


@cache
def _load(weights: Path, large: bool) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # older releases for Windows don't read the variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 2 if large else 1  # other cores are for decoding, and for other boards
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = ERRORS_ONLY
    if large and not _has_vnni():
        # Products that can't overflow take twice as long. ONNX Runtime would use them even where there is VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])


def _has_vnni() -> bool:
    features = {cv2.getHardwareFeatureName(each) for each in range(CPU_FEATURES) if cv2.checkHardwareSupport(each)}
    return not features.isdisjoint({"AVX512VNNI", "AVX_VNNI"})
