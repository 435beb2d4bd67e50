"""The towers on ONNX Runtime. Each graph is built once and kept, and is checked whenever it is loaded."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock

import numpy as np

from vidtag import Floats, Image, VidtagError, progress, unit
from vidtag_plugins.features.siglip.files import WEIGHTS, own_folder
from vidtag_plugins.features.siglip.inputs import Tokenizer, patches
from vidtag_plugins.features.siglip.model import Model, Precision, Tower
from vidtag_plugins.networks.runtime import open_session

GRAPH_VERSION = 3
LEAST_COSINE = 0.98
_PICTURES_WITHOUT_TEXT = 100
"""After so many in a row, the text tower gives up its memory. It loads again in the time of two."""


class Graph:
    def __init__(self, model: Path | bytes) -> None:
        self.session = open_session(model)

    def __call__(self, inputs: Floats) -> Floats:
        return self.session.run(None, {"input": inputs})[0]


class OnnxTowers:
    def __init__(self, model: Model, folder: Path, exact: bool) -> None:
        self.model, self.folder, self.exact = model, folder, exact
        self.constants = model.data / "constants.npz"
        self.tokenizer = Tokenizer(folder)
        self.graphs: dict[Tower, Graph] = {}
        self.loading = Lock()
        self._pictures_in_a_row = 0

    def views(self, images: Sequence[Image]) -> Floats:
        with self.loading:
            self._pictures_in_a_row += len(images)
            if self._pictures_in_a_row > _PICTURES_WITHOUT_TEXT:
                self.graphs.pop("text", None)
        # One at a time: 8-bit scales come from the whole batch, and a vector must not depend on its mates.
        return np.stack([self.graph("vision")(patches(self.model, image)) for image in images])

    def sentences(self, texts: Sequence[str]) -> Floats:
        self._pictures_in_a_row = 0
        return np.concatenate([self.graph("text")(one[None]) for one in self.tokenizer.embeddings(texts)])

    def graph(self, tower: Tower) -> Graph:
        with self.loading:
            if tower not in self.graphs:
                self.graphs[tower] = self._load(tower)
            return self.graphs[tower]

    def probe(self, tower: Tower) -> Floats:
        """A made-up input, whose right answer ships in `constants.npz`."""
        if tower == "text":
            return self.tokenizer.embeddings(["a red bicycle beside a lake"])
        y, x = np.mgrid[:224, :224]
        planes = [x + y // 8, (x // 28 + y // 28) % 2 * 200, np.hypot(x - 90, y - 120)]
        return patches(self.model, np.dstack(planes).astype(np.uint8))

    def _load(self, tower: Tower) -> Graph:
        path = own_folder(self.model) / f"{tower}-{'exact' if self.exact else 'fast'}-{GRAPH_VERSION}.onnx"
        if graph := self._open(tower, path):
            return graph
        from filelock import FileLock

        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")), progress(f"Preparing the {tower} model (once)"):
            return self._open(tower, path) or self._build(tower, path)

    def _open(self, tower: Tower, path: Path) -> Graph | None:
        """The graph, unless it is missing, damaged or inaccurate on this processor."""
        with suppress(Exception):  # onnxruntime's errors share no base class
            graph = Graph(path)
            with np.load(self.constants) as constants:
                if unit(graph(self.probe(tower))[0]) @ unit(constants[f"{tower}.probe"]) >= LEAST_COSINE:
                    return graph
        return None

    def _build(self, tower: Tower, path: Path) -> Graph:
        from vidtag_plugins.features.siglip.graph import Builder
        from vidtag_plugins.networks.builder import save_graph

        with np.load(self.constants) as constants:
            levels = dict(constants)
        precisions: list[Precision] = ["float32"] if self.exact else ["int8", "uint8", "float32"]
        for precision in precisions:
            save_graph(Builder(self.model, self.folder / WEIGHTS, tower, precision, levels).build(), path)
            if graph := self._open(tower, path):
                return graph
        raise VidtagError(f"{self.folder / WEIGHTS} gives wrong answers. Delete it and fetch it again.")
