"""Whisper's model files: the download, the conversion, and a folder of the user's."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save_file

from vidtag import Video, VidtagError
from vidtag_plugins.text_sources.whisper import files
from vidtag_plugins.text_sources.whisper.source import Whisper

SPEECH = Path(__file__).with_name("speech")


def listen(whisper):
    return whisper.read(Video("speech", SPEECH / "english.opus"), lambda: None)


@pytest.fixture
def models(tmp_path, monkeypatch):
    """An empty folder for models."""
    monkeypatch.setenv("VIDTAG_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


def write_original(folder):
    """A model of Whisper's shape with random weights, in the format that OpenAI publishes."""
    width = 8
    shapes = {"encoder.conv1": (width, 80, 3), "encoder.conv2": (width, width, 3)}
    attentions = ["encoder.layers.0.self_attn", "decoder.layers.0.self_attn", "decoder.layers.0.encoder_attn"]
    shapes |= {
        f"{name}.{part}_proj": (width, width) for name, part in product(attentions, ["q", "k", "v", "out"])
    }
    shapes |= {f"{name}_layer_norm": (width,) for name in attentions}
    for stack in ("encoder", "decoder"):
        shapes |= {f"{stack}.layer_norm": (width,), f"{stack}.layers.0.final_layer_norm": (width,)}
        shapes |= {f"{stack}.layers.0.{name}": (width, width) for name in ("fc1", "fc2")}
        shapes[f"{stack}.embed_positions"] = (1500, width)
    shapes["decoder.embed_tokens"] = (5, width)
    random = np.random.default_rng(0)
    tensors = {f"model.{name}.weight": random.random(shape, np.float32) for name, shape in shapes.items()}
    tensors |= {f"model.{name}.bias": random.random(shape[0], np.float32) for name, shape in shapes.items()}

    folder.mkdir(parents=True)
    save_file(tensors, folder / "model.safetensors")
    counts = {
        f"{stack}_{part}": 1 for stack, part in product(["encoder", "decoder"], ["layers", "attention_heads"])
    }
    documents = {
        "config.json": counts | {"d_model": width, "num_mel_bins": 80},
        "generation_config.json": {
            "suppress_tokens": [],
            "begin_suppress_tokens": [],
            "alignment_heads": [[0, 0]],
        },
        "tokenizer.json": {
            "model": {"vocab": {"b": 1, "a": 0}},
            "added_tokens": [{"content": "<|en|>", "id": 2}],
        },
    }
    for name, document in documents.items():
        (folder / name).write_text(json.dumps(document))
    return folder


def test_runs_side_by_side_download_once_and_keep_only_the_converted_model(models, monkeypatch):
    downloads = []

    def download(repository, revision, sizes, folder, **texts):
        downloads.append(repository)
        return write_original(folder)

    monkeypatch.setattr(files, "download_model", download)
    with ThreadPoolExecutor(3) as pool:
        [folder] = set(pool.map(files.locate, ["tiny"] * 3, [None] * 3))

    assert downloads == ["openai/whisper-tiny"]
    assert [path for path in models.iterdir() if path.is_dir()] == [folder]
    assert json.loads((folder / "facts.json").read_text())["tokens"] == ["a", "b", "<|en|>"]


def test_a_folder_may_hold_either_form_and_is_left_as_it_is(models, tmp_path):
    original = write_original(tmp_path / "original")

    converted = files.locate("base", original)

    assert converted.parent == models
    assert files.locate("base", converted) == converted
    assert sorted(path.name for path in original.iterdir()) == sorted(files.ORIGINAL_FILES)


def test_damaged_models_are_named(models, tmp_path):
    original = write_original(tmp_path / "original")
    converted = files.locate("base", original)
    (converted / "decoder.onnx").write_bytes((converted / "decoder.onnx").read_bytes()[:500])
    (original / "model.safetensors").write_bytes(b"cut short")

    for folder in (converted, original):
        with pytest.raises(VidtagError, match=f"{folder.name}.*Delete it and fetch it again"):
            listen(Whisper(folder=folder))
    assert [path for path in models.iterdir() if path.is_dir()] == [converted]


def test_a_failed_download_gives_one_line_with_the_remedy(models, monkeypatch):
    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(403)

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        template = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        with pytest.raises(VidtagError, match=r"^.*openai/whisper-tiny \(HTTP 403\).*whisper\.folder=DIR\.$"):
            listen(Whisper(size="tiny"))


def test_bad_options_are_refused(tmp_path):
    with pytest.raises(VidtagError, match="holds no Whisper model"):
        Whisper(folder=tmp_path)
    with pytest.raises(VidtagError, match="tiny, base, small"):
        Whisper(size="huge")
    with pytest.raises(VidtagError, match="no language 'english'"):
        listen(Whisper(size="tiny", language="English"))
