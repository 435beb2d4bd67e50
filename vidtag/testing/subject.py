"""The plugin under test."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from vidtag.plugins.registry import PluginInfo
from vidtag.support.errors import PluginError, VidtagError

AWKWARD_TAGS = ("=1+1", 'a --> <b>"c", d\\e/f', "野生の馬 🐎", "Ångström's")


@dataclass(frozen=True)
class Subject:
    entry: PluginInfo
    build: Callable[[], Any]
    """Makes a new one, as a run would."""
    example: str | None
    folder: Path
    """For scratch files."""

    def require(self, kept: object, promise: str) -> None:
        if not kept:
            raise PluginError(f"The {self.entry} must {promise}.")

    def require_close(self, these: Any, those: Any, promise: str, tolerance: float = 1e-4) -> None:
        """The tolerance is a share of the largest value."""
        alike = np.shape(these) == np.shape(those)
        scale = np.abs(those).max(initial=0)
        self.require(alike and np.allclose(these, those, rtol=0, atol=tolerance * scale), promise)

    @contextmanager
    def given(self, case: str, may_refuse: bool = False) -> Iterator[None]:
        """Say which input a fault came from. To refuse is to raise a `VidtagError` on purpose."""
        try:
            yield
        except VidtagError as error:
            if isinstance(error, PluginError) or not may_refuse:
                raise PluginError(f"Given {case}: {error}") from error
