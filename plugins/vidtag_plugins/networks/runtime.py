"""Opens networks in ONNX Runtime."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import TypeAlias

from vidtag import VidtagError

# onnxruntime reports home unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

Session: TypeAlias = onnxruntime.InferenceSession


def open_session(model: Path | bytes, keeps_buffers: bool = True, unsigned: bool = False) -> Session:
    """A session with one thread a call. Calls side by side use the cores best, and answer the same on any.

    Turn `keeps_buffers` off if inputs come in many sizes, as memory would be kept for each.
    `unsigned` has x86 processors work on int8 weights as uint8, which is slower but cannot overflow.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_cpu_mem_arena = keeps_buffers
    options.enable_mem_pattern = False  # It would take a second block for all of a call's buffers.
    options.add_session_config_entry("session.x64quantprecision", str(int(unsigned)))
    return Session(model, options, providers=["CPUExecutionProvider"])


def overflows(probe: Path | bytes) -> bool:
    """Whether int8 weights overflow on this processor, by the graph of `overflow_probe`."""
    [means] = open_session(probe).run(None, {})
    return bool(means.min() < 0.99)


def packaged_model(package: str, name: str) -> Path:
    """The path of a network that comes inside a package. The package's own code is not imported."""
    spec = find_spec(package)
    if not (spec and spec.origin and (path := Path(spec.origin).parent / name).is_file()):
        raise VidtagError(f"The model {name} of {package} is missing. Run vidtag's `pip install` again.")
    return path
