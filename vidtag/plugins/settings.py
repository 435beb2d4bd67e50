"""Every choice that a run depends on, from Python, the command line and a config file."""

from __future__ import annotations

import math
import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from vidtag.plugins.options import split_list
from vidtag.support.errors import VidtagError, unknown
from vidtag.support.files import PathLike, home, read_text

Options = Mapping[str, Mapping[str, Any]]
"""By the plugin's name, then the option's."""

_LISTS = ("features", "text_sources", "filters", "expanders", "evaluators")


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Plugins by name, and their options. None leaves a choice to the method."""

    video_source: str | None = None
    detector: str | None = None
    features: Sequence[str] | None = None
    second_opinion: str | None = None
    """A feature that describes only the keyframes on which the refiner is in doubt."""
    text_sources: Sequence[str] | None = None
    filters: Sequence[str] | None = None
    expanders: Sequence[str] | None = None
    photo_source: str | None = None
    index: str | None = None
    refiner: str | None = None
    correction_refiner: str | None = None
    """The refiner that wraps the other to learn from corrections."""
    evaluators: Sequence[str] | None = None
    threshold: float | None = None
    suggestion_threshold: float | None = None
    options: Options = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in _LISTS:
            if isinstance(text := getattr(self, name), str):
                object.__setattr__(self, name, split_list(text))
        if not all(isinstance(values, Mapping) for values in self.options.values()):
            raise VidtagError('The options are not by plugin. Give them as {"tagrel": {"k": 50}}.')
        object.__setattr__(
            self, "options", {name: _underscored(values) for name, values in self.options.items()}
        )
        if not all(math.isfinite(value or 0) for value in (self.threshold, self.suggestion_threshold)):
            raise VidtagError("A threshold is not a finite number. Give one such as 0.5.")

    def over(self, base: Choices) -> Choices:
        """These choices where they are made, and `base`'s elsewhere."""
        overrides = {f.name: value for f in fields(Choices) if (value := getattr(self, f.name)) is not None}
        overrides["options"] = {
            name: {**base.options.get(name, {}), **self.options.get(name, {})}
            for name in {**base.options, **self.options}
        }
        if self.refiner not in (None, base.refiner):  # thresholds belong to a refiner's scale
            base = replace(base, threshold=None, suggestion_threshold=None)
        if self.threshold is not None:  # it goes for suggestions too, unless they have their own
            base = replace(base, suggestion_threshold=None)
        return replace(base, **overrides)


@dataclass(frozen=True, kw_only=True)
class Settings(Choices):
    """A method, changes to it, and what the run may use. The fields are `localize`'s keyword arguments."""

    method: str = "default"
    config: str | Path | None = None
    plugins: Sequence[str | Path] = ()
    """Python files to load as plugins."""
    vocabulary: str | Path | Sequence[str] | None = None
    """A file or a list of the only words that may be suggested."""
    photos: str | Path | None = None
    online: bool | None = None
    """Whether tags may be sent to services. None: only those of a video from the web."""
    photos_per_tag: int = 15
    wait: float = 20.0
    """The most seconds to wait for the services once the video is decoded."""
    fresh: bool = False
    fast: bool = False
    device: str | None = None
    library: PathLike | None = None
    """The library file, if not $VIDTAG_LIBRARY or the usual one."""
    corrections: bool = True
    """Whether to apply, and learn from, the corrections in the library."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.plugins, str | Path):
            object.__setattr__(self, "plugins", (self.plugins,))

    @property
    def config_file(self) -> Path:
        """The one given, or $VIDTAG_CONFIG, or the usual one. Only the last may be missing."""
        return Path(self.config or os.environ.get("VIDTAG_CONFIG") or _usual_config()).expanduser()

    @property
    def library_file(self) -> Path:
        """The one given, or $VIDTAG_LIBRARY, or the usual one."""
        chosen = self.library or os.environ.get("VIDTAG_LIBRARY") or home("data") / "library.db"
        return Path(chosen).expanduser().absolute()

    def resolve(self) -> Choices:
        """The choices in effect. These settings override the config file, which overrides the method."""
        built_in, path = Config.built_in(), self.config_file
        config = Config.read(path) if path != _usual_config() or path.exists() else Config()
        if taken := built_in.methods.keys() & config.methods.keys():
            raise VidtagError(f"{path}: the method {min(taken)!r} is built in. Give yours another name.")
        methods = {**built_in.methods, **config.methods}
        ancestry = [self.method]
        while ancestry[-1] != "default":
            if ancestry[-1] not in methods:
                raise unknown("method", ancestry[-1], methods)
            if (parent := methods[ancestry[-1]].based_on) in ancestry:
                raise VidtagError(f"{path}: the method {parent!r} is based on itself. Change `based_on`.")
            ancestry.append(parent)
        layers = [
            *(built_in.methods[name] for name in reversed(ancestry) if name in built_in.methods),
            Choices(options=config.options),
            *(config.methods[name] for name in reversed(ancestry) if name in config.methods),
            self,
        ]
        choices = Choices()
        for layer in layers:
            choices = layer.over(choices)
        return choices


@dataclass(frozen=True, kw_only=True)
class Method(Choices):
    """A named set of choices. Those that it leaves open come from the method that it is based on."""

    based_on: str = "default"


@dataclass(frozen=True)
class Config:
    """The contents of a config file."""

    methods: Mapping[str, Method] = field(default_factory=dict)
    options: Options = field(default_factory=dict)

    @classmethod
    def built_in(cls) -> Config:
        methods = built_in_table("methods")
        return cls({name: Method(**choices) for name, choices in methods.items()})

    @classmethod
    def read(cls, path: Path) -> Config:
        from pydantic import TypeAdapter, ValidationError

        try:
            document = tomllib.loads(read_text(path))
            if isinstance(methods := document.get("methods"), dict):
                document["methods"] = {name: _normalised_method(method) for name, method in methods.items()}
            return TypeAdapter(cls).validate_python(document, extra="forbid")
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            remedy = "Text goes in straight quotes, and a path with backslashes in single ones."
            raise VidtagError(f"{path} is not valid TOML: {error}. {remedy}") from error
        except ValidationError as error:
            first = error.errors()[0]
            *table, key = map(str, first["loc"])
            if first["type"].startswith("unexpected"):
                problem = str(unknown("setting", key, [f.name for f in fields(Method if table else cls)]))
            else:
                problem = f"{first['msg']}. See docs/configuration.md."
            raise VidtagError(f"{path}, {'.'.join([*table, key])}: {problem}") from None


def built_in_table(name: str) -> dict[str, Any]:
    """A table of `data/methods.toml`, the only place where the host names a built-in plugin."""
    return tomllib.loads(files("vidtag").joinpath("data/methods.toml").read_text("utf-8"))[name]


def _usual_config() -> Path:
    return home("config") / "config.toml"


def _normalised_method(method: Any) -> Any:
    """A method's table may use the command line's spellings: `photo-source`, and "a, b" for a list."""
    if not isinstance(method, dict):
        return method
    return {
        key: split_list(value) if key in _LISTS and isinstance(value, str) else value
        for key, value in _underscored(method).items()
    }


def _underscored(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key.replace("-", "_"): value for key, value in table.items()}
