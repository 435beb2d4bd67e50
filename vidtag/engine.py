"""Settings made real: the chosen plugins, built with their options and checked before any work."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from vidtag.collection import Candidates
from vidtag.errors import PluginError, VidtagError, unknown
from vidtag.features import Extractor
from vidtag.media import Video
from vidtag.plugins import options
from vidtag.plugins.guard import Guarded, blaming
from vidtag.plugins.hookspecs import KINDS
from vidtag.plugins.registry import HOST_PACKAGE, Entry, Registry
from vidtag.refining import CheckedRefiner
from vidtag.reporting import log
from vidtag.settings import Settings
from vidtag.tags import Tag

_SECRET_WORDS = ("key", "secret", "token", "password", "cookie")
_DEEPEST_WRAPPING = 8


class Engine:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.choices = settings.resolve()
        self.registry = Registry([Path(path) for path in settings.plugins])
        for problem in self.registry.problems:
            log.warning(problem)
        self._options = {name: self._checked(name, values) for name, values in self.choices.options.items()}
        self._extractors: dict[str, Extractor] = {}
        self._check_names()

    def build(self, kind: str, name: str, **given: Any) -> Any:
        """A new plugin, with the user's options over the `given` ones. Feature extractors are shared."""
        return self._build(self.registry.find(kind, name), given, depth=0)

    @cached_property
    def extractors(self) -> list[Extractor]:
        if not self.choices.features:
            raise VidtagError("No feature extractor is chosen. Name one with --features.")
        return [self.build("feature", name) for name in dict.fromkeys(self.choices.features)]

    @cached_property
    def filters(self) -> list[Any]:
        return [self.build("filter", name) for name in self.choices.filters or ()]

    def refiner(self) -> CheckedRefiner:
        """The chosen refiner, not yet fitted."""
        refiner: CheckedRefiner = self.build("refiner", str(self.choices.refiner))
        if "text" in refiner.needs and not any(extractor.reads_text for extractor in self.extractors):
            raise VidtagError(
                f"The refiner {refiner.name!r} compares pictures with text, and none of the chosen features "
                "reads text. Add siglip2 to --features, or choose a refiner such as tagrel."
            )
        return refiner

    def source_for(self, source: str) -> Any:
        """The video source that the user chose, or else the one that claims `source`."""
        if self.choices.video_source:
            return self.build("source", self.choices.video_source)
        # Outside plugins are asked first, as they claim less than the built-in ones do.
        entries = [entry for entry in self.registry if entry.kind == "source"]
        for entry in sorted(entries, key=lambda entry: entry.package == HOST_PACKAGE):
            try:
                if (plugin := self.build("source", entry.name)).claims(source):
                    return plugin
            except PluginError as error:
                log.warning(str(error))
        raise VidtagError(
            f"Cannot open {source!r}. Give a video file, or an address that starts with https://."
        )

    def candidates(self, tags: Sequence[str]) -> Candidates:
        return Candidates(tags, {e.name: e.embed_texts for e in self.extractors if e.reads_text})

    def filter_tags(self, tags: Sequence[Tag], video: Video | None = None) -> list[Tag]:
        """The tags in order, after every chosen filter has had its say."""
        judged = list(tags)
        for plugin in self.filters:
            rows = [row for row, tag in enumerate(judged) if tag.reason is None]
            answers = list(plugin.filter([judged[row] for row in rows], video)) if rows else []
            if [getattr(tag, "text", None) for tag in answers] != [judged[row].text for row in rows]:
                raise plugin.misbehaved("did not return each tag that it was given, in order")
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
        packages = {entry.package: entry.version for entry in self.registry if entry.name in used}
        versions = {"vidtag": version("vidtag"), **packages}
        return {"method": self.settings.method, **chosen, "fast": self.settings.fast, "versions": versions}

    def _check_names(self) -> None:
        """Refuse a wrong name now, not after an hour of decoding."""
        choices = self.choices
        for kind, names in {
            "source": [choices.video_source],
            "expander": choices.expanders,
            "photo-source": [choices.photo_source],
            "index": [choices.index],
            "evaluator": choices.evaluators,
            "detector": [choices.detector],
            "filter": choices.filters,
        }.items():
            for name in filter(None, names or ()):
                self.registry.find(kind, name)

    def _checked(self, name: str, values: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        """One plugin name's options, converted, by kind: plugins of different kinds may share a name."""
        namesakes = [entry for entry in self.registry if entry.name == name]
        if not namesakes:
            raise unknown("plugin", name, {entry.name for entry in self.registry})
        by_kind: dict[str, dict[str, Any]] = {}
        for option, value in values.items():
            for entry in [e for e in namesakes if option in options.parameters(e)] or namesakes:
                by_kind.setdefault(entry.kind, {})[option] = options.convert(entry, option, value)
        return by_kind

    def _build(self, entry: Entry, given: Mapping[str, Any], depth: int) -> Any:
        if entry.kind == "feature" and entry.name in self._extractors:
            return self._extractors[entry.name]
        if depth > _DEEPEST_WRAPPING:
            raise VidtagError(f"The {entry} wraps itself. Give its options another plugin.")
        arguments = {**given, **self._options.get(entry.name, {}).get(entry.kind, {})}
        parameters = options.parameters(entry)
        for name, parameter in parameters.items():
            if kind := options.plugin_kind(parameter):
                method_choice = self.choices.index if kind == "index" else None
                chosen = arguments.get(name) or method_choice or parameter.default
                if isinstance(chosen, str):
                    arguments[name] = self._build(self.registry.find(kind, chosen), {}, depth + 1)
            if name not in arguments and parameter.default is parameter.empty:
                raise VidtagError(f"The {entry} needs an option. Add --set {entry.name}.{name}=VALUE.")
        # These come from the run, not from the user's options, and so stay out of cache keys.
        run = {"fresh": self.settings.fresh, "device": self.settings.device}
        supplied = {name: value for name, value in run.items() if value and name in parameters}
        with blaming(entry):
            try:
                plugin = Guarded(entry.load()(**supplied | arguments), entry, arguments)
            except ValueError as error:
                raise VidtagError(f"The options of the {entry} are wrong: {error}.") from error
        for method in vars(KINDS[entry.kind].protocol):
            if not method.startswith("_") and not hasattr(plugin, method):
                raise PluginError(f"The {entry} has no {method} method. Add one; see docs/plugins/hooks.md.")
        if entry.kind == "feature":
            return self._extractors.setdefault(entry.name, Extractor(plugin, self.settings.fresh))
        return CheckedRefiner(plugin, self.settings.fresh) if entry.kind == "refiner" else plugin


def _names(choice: object) -> Sequence[object]:
    return choice if isinstance(choice, list | tuple) else [choice] if isinstance(choice, str) else []


def _recordable(option: str, value: object) -> object:
    if any(word in option.lower().split("_") or option.lower() == word + "s" for word in _SECRET_WORDS):
        return "(hidden)"
    return value if isinstance(value, str | int | float | None) else str(value)
