import http.server
import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from vidtag import Settings, VidtagError, unit
from vidtag.plugins.engine import Engine
from vidtag.video.scan import Scan
from vidtag_plugins.features.siglip import extractor, files
from vidtag_plugins.features.siglip.extractor import Siglip2
from vidtag_plugins.features.siglip.graph import Builder
from vidtag_plugins.features.siglip.inputs import patches
from vidtag_plugins.features.siglip.model import BASE
from vidtag_plugins.features.siglip.onnx_towers import Graph
from vidtag_plugins.refiners.default.rivals import WHOLE_PICTURE_WORDS, known_words


@pytest.fixture(scope="module")
def model():
    return Siglip2()


@pytest.fixture(scope="module")
def frames(sample):
    """The sample's cat, pagoda and coffee."""
    scan = Scan(sample, Engine(Settings()).build("detector", "transitions"))
    pictures = list(scan)
    first_of_shot = {
        keyframe.shot: row for row, keyframe in reversed(list(enumerate(scan.timeline.keyframes)))
    }
    return [pictures[first_of_shot[shot]] for shot in range(3)]


@pytest.mark.parametrize("words", [["cat", "pagoda", "coffee"], ["猫", "pagode", "Tasse Kaffee"]])
def test_each_picture_is_nearest_its_own_word(model, frames, words):
    cosines = unit(model.embed_images(frames)) @ model.embed_texts(words).T
    assert cosines.argmax(axis=1).tolist() == [0, 1, 2]


def test_eight_bits_agree_with_float32(model, frames):
    exact = Graph(
        Builder(BASE, files.locate(BASE) / files.WEIGHTS, "vision", "float32", {}).build().SerializeToString()
    )
    expected = np.stack([exact(patches(BASE, frame)) for frame in frames])
    assert (unit(model.embed_regions(frames)) * unit(expected)).sum(axis=-1)[:, 0].min() > 0.99


def test_a_vector_does_not_depend_on_its_batch_mates(model, frames):
    assert np.array_equal(model.embed_images(frames)[1], model.embed_images(frames[1:2])[0])


def test_the_best_region_lies_on_the_thing(model, frames):
    cat, pagoda, _ = frames
    picture = pagoda.copy()
    small = cat[::2, ::2]
    picture[-len(small) :, -small.shape[1] :] = small
    best = (unit(model.embed_regions([picture])[0, 1:]) @ model.embed_texts(["cat"])[0]).argmax()
    left, top, right, bottom = model.boxes[best]
    assert (left + right) / 2 > 0.5
    assert (top + bottom) / 2 > 0.5


def test_the_shipped_vectors_are_the_vocabularys_and_the_models(model):
    shipped = extractor._precomputed(BASE.data)
    assert set(WHOLE_PICTURE_WORDS) <= set(known_words()) <= shipped.keys()
    assert shipped["koala"] @ unit(model.embed_tag("koala")) > 0.995


def test_a_named_folder_is_used_or_refused(tmp_path):
    assert Siglip2(folder=files.locate(BASE)).embed_texts(["a tag of my own"]).shape == (1, 768)
    with pytest.raises(VidtagError, match=r"tokenizer\.model is missing"):
        Siglip2(folder=tmp_path)


def test_no_model_and_no_hub_is_one_line(sample, tmp_path):
    class Refusing(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(403)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        places = {"VIDTAG_MODELS": tmp_path, "HF_HOME": tmp_path, "HF_HUB_CACHE": tmp_path}
        environment = os.environ | places | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        command = [sys.executable, "-m", "vidtag", "localize", sample]
        done = subprocess.run(
            command, env={k: str(v) for k, v in environment.items()}, capture_output=True, text=True
        )
        hub.shutdown()
    assert done.returncode == 1
    assert done.stderr.startswith("Error: Cannot download the model")
    assert done.stderr.count("\n") == 1


def test_telemetry_is_off_before_onnxruntime_loads():
    program = """
import os, sys
sys.addaudithook(lambda event, args: event == "import" and args[0] == "onnxruntime"
                 and print(os.environ["ORT_DISABLE_TELEMETRY"]))
import vidtag_plugins.features.siglip.onnx_towers
"""
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "true"}
    assert (
        subprocess.check_output([sys.executable, "-c", program], env=environment, text=True).split()[0] == "1"
    )


def test_a_damaged_graph_is_built_again(tmp_path, monkeypatch):
    folder = files.locate(BASE)
    monkeypatch.setenv("VIDTAG_MODELS", str(tmp_path))
    expected = Siglip2(folder=folder).embed_tag("koala")
    (weights,) = tmp_path.rglob("*.weights")
    size = weights.stat().st_size
    weights.unlink()
    weights.write_bytes(bytes(size))
    assert np.array_equal(Siglip2(folder=folder).embed_tag("koala"), expected)
