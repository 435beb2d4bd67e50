"""The plugin under test, and the assertions that the conformance checks make about it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from vidtag.plugins.guard import Guarded
from vidtag.plugins.registry import PluginInfo
from vidtag.support.errors import PluginError, VidtagError

Wrapper = TypeVar("Wrapper", bound=Guarded)

AWKWARD_TAGS = ("=1+1", 'a --> <b>"c", d\\e/f', "野生の馬 🐎", "Ångström's")


@dataclass(frozen=True)
class PluginUnderTest(Generic[Wrapper]):
    info: PluginInfo
    build: Callable[[], Wrapper]
    """Builds a new instance inside its wrapper, as a run would."""
    example: str | None
    folder: Path
    """For scratch files."""

    def require(self, condition: object, promise: str) -> None:
        """Raise unless the condition holds. `promise` continues "The plugin must ..."."""
        if not condition:
            raise PluginError(f"The {self.info} must {promise}.")

    def require_close(
        self, actual: ArrayLike, expected: ArrayLike, promise: str, tolerance: float = 1e-4
    ) -> None:
        """Require equal arrays, within a tolerance that is a share of the largest expected value."""
        same_shape = np.shape(actual) == np.shape(expected)
        scale = np.abs(expected).max(initial=0)
        self.require(same_shape and np.allclose(actual, expected, rtol=0, atol=tolerance * scale), promise)

    @contextmanager
    def given(self, case: str, may_refuse: bool = False) -> Iterator[None]:
        """Name the input in any error. With `may_refuse`, a deliberate `VidtagError` is no failure."""
        try:
            yield
        except VidtagError as error:
            if isinstance(error, PluginError) or not may_refuse:
                raise PluginError(f"Given {case}: {error}") from error
