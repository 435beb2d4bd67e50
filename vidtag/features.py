"""What the host adds to a feature extractor: checks, batches, threads, progress and caching."""

from collections.abc import Sequence
from contextlib import nullcontext
from threading import Lock
from typing import Any, get_args

import numpy as np

from vidtag.arrays import Floats, Image, directions, unit
from vidtag.cache import Cache, cache_key
from vidtag.collection import Block, Metric
from vidtag.errors import VidtagError
from vidtag.parallel import batches, in_parallel
from vidtag.plugins.guard import Guarded
from vidtag.reporting import progress


class Extractor(Guarded):
    """A feature plugin whose answers are checked and cached. Threads may share it."""

    def __init__(self, plugin: Guarded, fresh: bool = False) -> None:
        super().__init__(plugin.plugin_object, plugin.plugin_entry, plugin.plugin_options)
        self.name = self.plugin_entry.name
        self.metric: Metric = getattr(plugin, "metric", "cosine")
        self.batch_size: int = getattr(plugin, "batch_size", 16)
        self.boxes = tuple(getattr(plugin, "boxes", ()))
        self.reads_text = hasattr(plugin, "embed_texts")
        self.learns = hasattr(plugin, "fit")
        self._plugin = plugin
        self._fresh = fresh
        self._turn = nullcontext() if getattr(plugin, "thread_safe", False) else Lock()
        self._texts: dict[str, Floats] = {}
        if self.metric not in get_args(Metric):
            raise self.misbehaved(f"has the metric {self.metric!r}, not one of {get_args(Metric)}")

    @property
    def model(self) -> str:
        return getattr(self._plugin, "model", None) or repr(self)

    @property
    def key(self) -> str:
        """Changes whenever cached vectors must not be reused."""
        return cache_key(repr(self), self.model)

    def embed_images(self, images: Sequence[Image]) -> Floats:
        return np.concatenate([self._call("embed_images", b) for b in batches(images, self.batch_size)])

    def describe(self, images: Sequence[Image]) -> Block:
        """The images' block, with regions if the plugin has them."""
        if not self.boxes:
            return self.block(self.embed_images(images))
        shape = (1 + len(self.boxes),)
        views = np.concatenate(
            [self._call("embed_regions", b, shape) for b in batches(images, self.batch_size)]
        )
        return Block(views[:, 0].copy(), self.metric, self.model, directions(views[:, 1:]), self.boxes)

    def block(self, vectors: Floats) -> Block:
        return Block(vectors, self.metric, self.model)

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        if not self.reads_text:
            raise VidtagError(f"The feature {self.name!r} does not read text. Choose one that does.")
        cache, key = Cache("text-vectors"), self.key
        wanted = {cache_key(key, text): text for text in texts if text not in self._texts}
        stored = cache.get_many(wanted) if wanted and not self._fresh else {}
        self._texts |= {wanted[found]: np.frombuffer(value, np.float32) for found, value in stored.items()}
        if missing := [text for text in wanted.values() if text not in self._texts]:
            groups = batches(missing, min(64, 1 + len(missing) // 16))  # a few tags still fill every core
            with progress("Reading tags", len(missing)) as advance:
                answers = in_parallel(lambda group: self._call("embed_texts", group), groups)
                for group, vectors in zip(groups, answers, strict=True):
                    self._texts |= dict(zip(group, vectors, strict=True))
                    advance(len(group))
            cache.put_many({cache_key(key, text): self._texts[text].tobytes() for text in missing})
        return np.stack([self._texts[text] for text in texts]) if texts else self.embed_texts(["photo"])[:0]

    def _call(self, method: str, items: Sequence[Any], middle: tuple[int, ...] = ()) -> Floats:
        with self._turn:
            answer = getattr(self._plugin, method)(list(items))
        try:
            vectors = np.asarray(answer, dtype=np.float32)
        except (TypeError, ValueError):
            raise self.misbehaved(f"returned from {method} what is not an array of numbers") from None
        expected = (len(items), *middle)
        if vectors.shape[:-1] != expected or not vectors.shape[-1]:
            wanted = " x ".join(map(str, [*expected, "dimensions"]))
            raise self.misbehaved(f"returned the shape {vectors.shape} from {method}, not {wanted}")
        if not np.isfinite(vectors).all():
            raise self.misbehaved(f"returned NaN or infinity from {method}")
        return unit(vectors) if self.metric == "cosine" else vectors
