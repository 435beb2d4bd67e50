"""Builds the plugins that the settings choose, and checks their names and options before any work."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from importlib.metadata import version
from typing import Any, Literal, overload

from vidtag.core.collection import Candidates
from vidtag.core.media import Video
from vidtag.core.protocols import SupportsTeach
from vidtag.core.tags import Tag
from vidtag.plugins import options
from vidtag.plugins.checked import (
    WRAPPERS,
    CheckedDetector,
    CheckedEvaluator,
    CheckedExpander,
    CheckedExporter,
    CheckedExtractor,
    CheckedFilter,
    CheckedIndex,
    CheckedPhotoSource,
    CheckedRefiner,
    CheckedSource,
    CheckedTextSource,
)
from vidtag.plugins.guard import Guarded, as_plugin_error
from vidtag.plugins.profiles import Profiles
from vidtag.plugins.registry import PluginInfo, Registry
from vidtag.plugins.settings import Settings
from vidtag.support.errors import PluginError, VidtagError
from vidtag.support.progress import log

_MAX_WRAPPING_DEPTH = 8


class Engine:
    """The plugins of one run. Creating it raises `VidtagError` for an unknown plugin or option."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.choices = settings.resolve()
        self.registry = Registry(settings.plugins)
        self.profiles = Profiles(self.registry)
        self._extractors: dict[str, CheckedExtractor] = {}
        for problem in self.registry.problems:
            log.warning(problem)
        self._check_names()
        self._check_options()

    @overload
    def build(self, kind: Literal["source"], name: str, **given: object) -> CheckedSource: ...
    @overload
    def build(self, kind: Literal["detector"], name: str, **given: object) -> CheckedDetector: ...
    @overload
    def build(self, kind: Literal["feature"], name: str, **given: object) -> CheckedExtractor: ...
    @overload
    def build(self, kind: Literal["text-source"], name: str, **given: object) -> CheckedTextSource: ...
    @overload
    def build(self, kind: Literal["filter"], name: str, **given: object) -> CheckedFilter: ...
    @overload
    def build(self, kind: Literal["expander"], name: str, **given: object) -> CheckedExpander: ...
    @overload
    def build(self, kind: Literal["photo-source"], name: str, **given: object) -> CheckedPhotoSource: ...
    @overload
    def build(self, kind: Literal["index"], name: str, **given: object) -> CheckedIndex: ...
    @overload
    def build(self, kind: Literal["refiner"], name: str, **given: object) -> CheckedRefiner: ...
    @overload
    def build(self, kind: Literal["evaluator"], name: str, **given: object) -> CheckedEvaluator: ...
    @overload
    def build(self, kind: Literal["exporter"], name: str, **given: object) -> CheckedExporter: ...
    def build(self, kind: str, name: str, **given: object) -> Guarded:
        """A new plugin, with the user's options over the `given` ones. Feature extractors are shared."""
        return self.build_plugin(self.registry.find(kind, name), given)

    def build_plugin(self, info: PluginInfo, given: Mapping[str, object], depth: int = 0) -> Guarded:
        """`build` for a plugin that need not be registered. `depth` counts the plugins that wrap it."""
        if info.kind == "feature" and info.name in self._extractors:
            return self._extractors[info.name]
        if depth > _MAX_WRAPPING_DEPTH:
            raise VidtagError(f"The {info} wraps itself. Give its options another plugin.")
        parameters = options.parameters(info)
        arguments = {**given, **self._options_of(info)}
        for name, parameter in parameters.items():
            if kind := options.plugin_kind(parameter):
                method_choice = self.choices.index if kind == "index" else None
                chosen = arguments.get(name) or method_choice or parameter.default
                if isinstance(chosen, str):
                    arguments[name] = self.build_plugin(self.registry.find(kind, chosen), {}, depth + 1)
            if name not in arguments and parameter.default is parameter.empty:
                raise VidtagError(f"The {info} needs an option. Add --set {info.name}.{name}=VALUE.")
        run_settings = {name: vars(self.settings)[name] for name in options.FROM_THE_RUN}
        from_the_run = {name: value for name, value in run_settings.items() if value and name in parameters}
        with as_plugin_error(info):
            try:
                plugin = info.load()(**(from_the_run | arguments))
            except ValueError as error:
                reason = " ".join(str(error).split()).rstrip(".")
                raise VidtagError(f"The options of the {info} are wrong: {reason}.") from error
        return self._wrap(plugin, info, options.in_effect(parameters, arguments))

    def check_video_plugins(self) -> None:
        """Build what a video needs only once it is fetched, so that a wrong option is refused before that."""
        self.build("detector", str(self.choices.detector))
        _ = self.extractors, self.second_opinion, self.text_sources, self.filters

    @cached_property
    def extractors(self) -> list[CheckedExtractor]:
        if not self.choices.features:
            raise VidtagError("No feature extractor is chosen. Name one with --features.")
        return [self.build("feature", name) for name in dict.fromkeys(self.choices.features)]

    @cached_property
    def second_opinion(self) -> CheckedExtractor | None:
        if not (name := self.choices.second_opinion):
            return None
        if not (extractor := self.build("feature", name)).reads_text:
            raise VidtagError(f"The feature {name!r} does not read text. Choose another second_opinion.")
        return extractor

    @cached_property
    def text_sources(self) -> list[CheckedTextSource]:
        return [self.build("text-source", name) for name in dict.fromkeys(self.choices.text_sources or ())]

    @cached_property
    def filters(self) -> list[CheckedFilter]:
        return [self.build("filter", name) for name in self.choices.filters or ()]

    def refiner(self) -> CheckedRefiner:
        """The chosen refiner, not yet fitted."""
        refiner = self.build("refiner", str(self.choices.refiner))
        if "text" in refiner.needs and not any(extractor.reads_text for extractor in self.extractors):
            raise VidtagError(
                f"The refiner {refiner.name!r} compares pictures with text, and none of the chosen features "
                "reads text. Add siglip2 to --features, or choose a refiner such as tagrel."
            )
        if self.choices.correction_refiner and self.settings.corrections:
            self.correction_refiner(refiner)  # so that a wrong one is refused before any decoding
        return refiner

    def correction_refiner(self, base: CheckedRefiner) -> CheckedRefiner:
        """The refiner that learns from corrections, wrapped around `base` and not yet taught."""
        name = str(self.choices.correction_refiner)
        takes_base = "base" in options.parameters(self.registry.find("refiner", name))
        refiner = self.build("refiner", name, base=base) if takes_base else None
        if refiner is None or not refiner.plugin_has(SupportsTeach):
            raise VidtagError(
                f"The refiner {name!r} cannot learn from corrections, which takes a `teach` method and a "
                "`base` option. Choose another correction_refiner, or leave that setting out."
            )
        return refiner

    def source_for(self, source: str) -> CheckedSource:
        """The video source that the user chose, or else the one that claims `source`."""
        if self.choices.video_source:
            return self.build("source", self.choices.video_source)
        # Outside plugins are asked first, as they claim less than the built-in ones do.
        infos = [info for info in self.registry if info.kind == "source"]
        for info in sorted(infos, key=lambda info: info.built_in):
            try:
                if (plugin := self.build("source", info.name)).claims(source):
                    return plugin
            except VidtagError as error:
                if info.built_in and not isinstance(error, PluginError):
                    raise
                log.warning(str(error))
        raise VidtagError(
            f"Cannot open {source!r}. Give a video file, or an address that starts with https://."
        )

    def candidates(self, tags: Sequence[str]) -> Candidates:
        """The tags to score, with the chosen extractors that can embed them."""
        readers = [extractor for extractor in self.extractors if extractor.reads_text]
        encoders = {extractor.name: extractor.embed_texts for extractor in readers}
        return Candidates(tags, encoders, profile=(readers or self.extractors)[0].profile)

    def filter_tags(self, tags: Sequence[Tag], video: Video | None = None) -> list[Tag]:
        """The tags in order, after each chosen filter has been applied in turn."""
        judged = list(tags)
        for plugin in self.filters:
            rows = [row for row, tag in enumerate(judged) if not tag.is_dropped]
            answers = plugin.filter([judged[row] for row in rows], video) if rows else []
            for row, tag in zip(rows, answers, strict=True):
                judged[row] = tag
        return judged

    def record(self) -> dict[str, Any]:
        """How a result was made, without secrets, for its `settings`."""
        chosen = {name: value for name, value in vars(self.choices).items() if value not in (None, {})}
        chosen["options"] = {
            name: {option: _recordable(option, value) for option, value in values.items()}
            for name, values in self.choices.options.items()
        }
        used = {name for value in chosen.values() for name in _names(value)}
        packages = {info.package: info.version for info in self.registry if info.name in used}
        versions = {"vidtag": version("vidtag"), **packages}
        return {"method": self.settings.method, **chosen, "fast": self.settings.fast, "versions": versions}

    def _check_names(self) -> None:
        """Refuse a wrong name now, not after an hour of decoding."""
        choices = self.choices
        names_by_kind = {
            "source": [choices.video_source],
            "expander": choices.expanders,
            "photo-source": [choices.photo_source],
            "index": [choices.index],
            "evaluator": choices.evaluators,
            "detector": [choices.detector],
            "text-source": choices.text_sources,
            "filter": choices.filters,
            "feature": [*(choices.features or ()), choices.second_opinion],
            "refiner": [choices.refiner, choices.correction_refiner],
        }
        for kind, names in names_by_kind.items():
            for name in filter(None, names or ()):
                self.registry.find(kind, name)

    def _check_options(self) -> None:
        """This run's own options are checked now. A config file's wait until their plugin is built."""
        for name in self.choices.options:
            try:
                same_name = self.registry.named(name)
            except VidtagError:
                if name in self.settings.options:
                    raise
                log.warning("%s has options for %r, which is no plugin.", self.settings.config_file, name)
                continue
            if name in self.settings.options:
                for info in same_name:
                    self._options_of(info)

    def _options_of(self, info: PluginInfo) -> dict[str, Any]:
        """The user's options, converted. Those meant for another kind of the same name are left out."""
        chosen = self.choices.options.get(info.name, {})
        same_name = [other for other in self.registry if other.name == info.name]
        return {
            option: options.convert(info, option, value)
            for option, value in chosen.items()
            if option in options.parameters(info)
            or not any(option in options.parameters(other) for other in same_name)
        }

    def _wrap(self, plugin: object, info: PluginInfo, values: Mapping[str, Any]) -> Guarded:
        """The plugin inside the wrapper of its kind."""
        wrapper = WRAPPERS[info.kind](plugin, info, values, self.settings.fresh)
        if isinstance(wrapper, CheckedExtractor):
            wrapper.plugin_profiles = self.profiles
            self._extractors[info.name] = wrapper
        return wrapper


def _names(choice: object) -> Sequence[object]:
    """The plugin names in a choice, which may be a name, a list of names or neither."""
    if isinstance(choice, str):
        return [choice]
    return choice if isinstance(choice, list | tuple) else []


def _recordable(option: str, value: object) -> object:
    if options.is_secret(option):
        return "(hidden)"
    return value if isinstance(value, str | int | float | None) else str(value)
