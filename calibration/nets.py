"""Runs the nets that are shipped with the code, with ONNX Runtime."""

import os
from functools import cache
from pathlib import Path

import numpy as np

from calibration.arrays import Array

# ONNX Runtime reports its use to Microsoft, unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

ERRORS_ONLY = 3


def ask(weights: Path, /, **inputs: Array) -> Array:
    """The first output of the net in this file. Threads may ask at the same time."""
    batches = {name: np.ascontiguousarray(batch, np.float32) for name, batch in inputs.items()}
    return _load(weights).run(None, batches)[0]


def scores_of(logits: Array) -> Array:
    """Log odds as probabilities."""
    return 0.5 + 0.5 * np.tanh(logits / 2)


@cache
def _load(weights: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # older releases for Windows don't read the variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # other cores are for decoding, and for other boards
    options.log_severity_level = ERRORS_ONLY
    # On x86 processors without VNNI, the quickest 8-bit products can overflow.
    options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
