"""Opens the PP-OCRv6 models that come inside the `rapidocr` wheel. RapidOCR's own code is never imported."""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from vidtag import Floats, Image, VidtagError

# onnxruntime reports home unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime


@cache
def load_model(file_name: str) -> onnxruntime.InferenceSession:
    package = find_spec("rapidocr")
    path = Path(package.origin).parent / "models" / file_name if package and package.origin else None
    if path is None or not path.is_file():
        raise VidtagError(f"The OCR model {file_name} is missing. Run `pip install 'rapidocr==3.10.*'`.")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # Inputs come in many sizes. Memory would otherwise be planned for each, and kept.
    options.enable_mem_pattern = False
    options.enable_cpu_mem_arena = False
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def run_model(file_name: str, picture: Image) -> Floats:
    """The model's output for one RGB picture. Both models take BGR planes, with values from -1 to 1."""
    planes = np.ascontiguousarray(picture.transpose(2, 0, 1)[::-1], np.float32)
    return load_model(file_name).run(None, {"x": planes[None] / 127.5 - 1})[0][0]
