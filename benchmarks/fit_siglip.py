"""Rebuilds the two data files of a SigLIP 2 plugin.

usage: fit_siglip.py FEATURE constants PHOTOS   the size of each layer's inputs, on a folder of JPEG photos
       fit_siglip.py FEATURE vocabulary         the vectors of the words that the default scorer knows

FEATURE is siglip2 or siglip2-large.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx

from vidtag import everyday_words, in_parallel, load_image
from vidtag.core.arrays import directions
from vidtag_plugins.features.siglip.extractor import Siglip2, Siglip2Large
from vidtag_plugins.features.siglip.files import WEIGHTS, locate
from vidtag_plugins.features.siglip.graph import Builder
from vidtag_plugins.features.siglip.inputs import patches
from vidtag_plugins.features.siglip.model import Model, Tower, prompts
from vidtag_plugins.features.siglip.onnx_towers import Graph, OnnxTowers
from vidtag_plugins.refiners.default.phrases import COLOURS
from vidtag_plugins.refiners.default.rivals import known_words

PLUGINS = {plugin.size.plugin: plugin for plugin in (Siglip2, Siglip2Large)}
SAMPLES = 48


def fit_constants(size: Model, photos: Path) -> None:
    towers = OnnxTowers(size, locate(size), exact=True)
    words = everyday_words()
    sentences = [prompt for word in words[:: len(words) // SAMPLES] for prompt in prompts(word)]
    samples: dict[Tower, list] = {
        "vision": [patches(size, load_image(path)) for path in sorted(photos.glob("*.jpg"))[:SAMPLES]],
        "text": [towers.tokenizer.embeddings([sentence]) for sentence in sentences],
    }
    constants = {}
    for tower, inputs in samples.items():
        builder = Builder(size, towers.folder / WEIGHTS, tower, "float32", {})
        model = builder.build()
        for name in builder.layer_inputs.values():
            model.graph.output.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))
        graph, squares = Graph(model.SerializeToString()), defaultdict(list)
        for sample in inputs:
            _, *outputs = graph.session.run(None, {"input": sample})
            for layer, values in zip(builder.layer_inputs, outputs, strict=True):
                squares[layer].append(np.square(values).mean(axis=(0, 1)))
        constants |= {layer: np.sqrt(np.mean(values, axis=0)) for layer, values in squares.items()}
        constants[f"{tower}.probe"] = graph(towers.probe(tower))[0]
    np.savez_compressed(towers.constants, **{k: v.astype(np.float16) for k, v in constants.items()})


def embed_vocabulary(plugin: Siglip2) -> None:
    words = [word.lower() for word in dict.fromkeys([*known_words(), *COLOURS])]
    vectors = np.stack(list(in_parallel(plugin.embed_tag, words)))
    np.savez(plugin.size.data / "vocabulary.npz", words=words, directions=directions(vectors))


if __name__ == "__main__":
    match sys.argv[1:]:
        case [feature, "constants", photos]:
            fit_constants(PLUGINS[feature].size, Path(photos))
        case [feature, "vocabulary"]:
            embed_vocabulary(PLUGINS[feature]())
        case _:
            sys.exit(__doc__)
