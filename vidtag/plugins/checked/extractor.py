"""The wrapper around a feature extractor: checks, batches, threads, progress and caching."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from threading import Lock
from typing import Any, TypeVar, get_args

import numpy as np

from vidtag.core.arrays import Floats, Image, directions, unit
from vidtag.core.collection import Block, Metric
from vidtag.core.geometry import Box
from vidtag.core.profile import Profile
from vidtag.core.protocols import FeatureExtractor, SupportsFit, SupportsRegions, SupportsTexts
from vidtag.plugins.guard import Guarded
from vidtag.plugins.profiles import Profiles
from vidtag.plugins.registry import PluginInfo
from vidtag.support.cache import Cache, cache_key
from vidtag.support.errors import VidtagError
from vidtag.support.parallel import batches, in_parallel
from vidtag.support.progress import progress

Item = TypeVar("Item")


class CheckedExtractor(Guarded):
    """A feature plugin whose answers are checked and cached. Threads may share it."""

    plugin_profiles: Profiles
    """The engine's, which sets it."""

    def __init__(self, plugin: object, info: PluginInfo, options: Mapping[str, Any], fresh: bool) -> None:
        super().__init__(plugin, info, options, fresh)
        self.name = info.name
        self.metric: Metric = self._optional("metric", "cosine")
        self.batch_size: int = self._optional("batch_size", 16)
        self.boxes: tuple[Box, ...] = tuple(self._optional("boxes", ()))
        self.reads_text = self.plugin_has(SupportsTexts)
        self.learns = self.plugin_has(SupportsFit)
        self._call_lock = nullcontext() if self._optional("thread_safe", False) else Lock()
        self._texts: dict[str, Floats] = {}
        self._dimensions: dict[str, int] = {}
        if self.metric not in get_args(Metric):
            raise self.misbehaved(f"has the metric {self.metric!r}, not one of {get_args(Metric)}")
        if not (isinstance(self.batch_size, int) and self.batch_size > 0):
            raise self.misbehaved(f"has the batch_size {self.batch_size!r}, not a whole number above 0")
        if self.boxes:
            self._require_members(SupportsRegions)

    @property
    def model(self) -> str:
        name = self._optional("model", "")
        return name if name and isinstance(name, str) else repr(self)  # many call their network `model`

    @property
    def profile(self) -> Profile:
        """The constants of its model. No cached vector depends on them."""
        model, own = self.model, self._optional("profile", None)
        if isinstance(own, Profile):  # anything else is some other thing of that name
            self.plugin_profiles.declare(model, own)
        elif self.learns or model == repr(self):  # no other plugin has this model, so none is imported to ask
            self.plugin_profiles.declare(model, Profile())
        return self.plugin_profiles[model]

    @property
    def key(self) -> str:
        """Changes whenever cached vectors must not be reused."""
        return cache_key(repr(self), self.model, self.boxes)

    def learn_from(self, images: Sequence[Image]) -> None:
        """Fit the plugin on these pictures, if it is one that learns."""
        if self.learns:
            self.plugin_as(SupportsFit).fit(images)

    def embed_images(self, images: Sequence[Image]) -> Floats:
        embed = self.plugin_as(FeatureExtractor).embed_images
        groups = batches(images, self.batch_size)
        return np.concatenate([self._call(embed, "embed_images", group) for group in groups])

    def describe(self, images: Sequence[Image]) -> Block:
        """The images' block, with regions if the plugin has them."""
        if not self.boxes:
            return self.block(self.embed_images(images))
        embed = self.plugin_as(SupportsRegions).embed_regions
        views_each = (1 + len(self.boxes),)
        groups = batches(images, self.batch_size)
        views = np.concatenate([self._call(embed, "embed_regions", group, views_each) for group in groups])
        return Block(views[:, 0].copy(), self.metric, self.model, directions(views[:, 1:]), self.boxes)

    def block(self, vectors: Floats) -> Block:
        return Block(vectors, self.metric, self.model)

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """The texts' vectors: from memory, or else the cache, or else the plugin."""
        if not self.reads_text:
            raise VidtagError(f"The feature {self.name!r} does not read text. Choose one that does.")
        if not texts:
            return self.embed_texts(["photo"])[:0]  # no rows, but the right number of columns
        if not self._fresh:
            self._load_cached_texts(self._unknown(texts))
        if missing := self._unknown(texts):
            self._embed_and_cache_texts(missing)
        return np.stack([self._texts[text] for text in texts])

    def _unknown(self, texts: Sequence[str]) -> list[str]:
        """The distinct texts whose vectors are not in memory."""
        return [text for text in dict.fromkeys(texts) if text not in self._texts]

    def _load_cached_texts(self, texts: Sequence[str]) -> None:
        if not texts:
            return
        key = self.key
        texts_by_key = {cache_key(key, text): text for text in texts}
        for text_key, vector in Cache("text-vectors").get_many(texts_by_key).items():
            self._texts[texts_by_key[text_key]] = np.frombuffer(vector, np.float32)

    def _embed_and_cache_texts(self, texts: Sequence[str]) -> None:
        cache, key = Cache("text-vectors"), self.key
        embed = self.plugin_as(SupportsTexts).embed_texts
        groups = batches(texts, min(64, 1 + len(texts) // 16))  # a few tags still fill every core
        with progress("Reading tags", len(texts)) as advance:
            answers = in_parallel(lambda group: self._call(embed, "embed_texts", group), groups)
            for group, vectors in zip(groups, answers, strict=True):
                self._texts |= dict(zip(group, vectors, strict=True))
                cache.put_many({cache_key(key, text): self._texts[text].tobytes() for text in group})
                advance(len(group))

    def _call(
        self,
        embed: Callable[[Sequence[Item]], Floats],
        method: str,
        items: Sequence[Item],
        middle: tuple[int, ...] = (),
    ) -> Floats:
        """Embed one batch, and check that its shape is items x `middle` x dimensions."""
        with self._call_lock:
            vectors = self._finite_array(embed(list(items)), method)
        expected = (len(items), *middle)
        if vectors.shape[:-1] != expected or not vectors.shape[-1]:
            wanted = " x ".join(map(str, [*expected, "dimensions"]))
            raise self.misbehaved(f"returned the shape {vectors.shape} from {method}, not {wanted}")
        if (earlier := self._dimensions.setdefault(self.model, vectors.shape[-1])) != vectors.shape[-1]:
            raise self.misbehaved(f"returned {vectors.shape[-1]} dimensions from {method}, after {earlier}")
        if self.learns and self.model == repr(self):  # one fit's vectors would be cached as another's
            raise self.misbehaved("has `fit`, but no `model` that names what it learned")
        return unit(vectors) if self.metric == "cosine" else vectors
