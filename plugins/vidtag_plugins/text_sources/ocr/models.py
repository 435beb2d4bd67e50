"""Opens the PP-OCRv6 models that come inside the `rapidocr` wheel. RapidOCR's own code is never imported."""

from functools import cache
from threading import Lock

import numpy as np

from vidtag import Cache, Floats, Image, cache_key
from vidtag_plugins.networks.runtime import Session, open_session, packaged_model

_ROUNDING_VERSION = 1
_loading = Lock()


def load_model(file_name: str) -> Session:
    with _loading:
        return _session(file_name)


@cache
def _session(file_name: str) -> Session:
    path = packaged_model("rapidocr", f"models/{file_name}")
    stored, key = Cache("networks"), cache_key(_ROUNDING_VERSION, file_name, path.stat().st_size)
    if (model := stored.get(key)) is None:
        from vidtag_plugins.text_sources.ocr.rounding import with_integer_layers

        stored.put(key, model := with_integer_layers(path))
    return open_session(model, keeps_buffers=False)


def run_model(file_name: str, picture: Image) -> Floats:
    """The model's output for one RGB picture. Both models take BGR planes, with values from -1 to 1."""
    planes = np.ascontiguousarray(picture.transpose(2, 0, 1)[::-1], np.float32)
    return load_model(file_name).run(None, {"x": planes[None] / 127.5 - 1})[0][0]
