"""Expands methods, refiners and varied options into the rows of a comparison, and runs each row."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import product
from typing import Any, Generic, NamedTuple, TypeVar

from vidtag.plugins.settings import Options, Settings
from vidtag.support.errors import VidtagError, unknown
from vidtag.support.progress import log

Built = TypeVar("Built")
Measured = TypeVar("Measured")


class OptionValue(NamedTuple):
    plugin: str
    option: str
    value: Any


@dataclass(frozen=True)
class Variant:
    """One row of a comparison: a method, with one refiner and one value for each varied option."""

    settings: Settings
    varied: Sequence[OptionValue]
    compared: Mapping[str, Any] = field(default_factory=dict)
    """The fields of `settings` in which the rows differ, besides the method and the refiner."""


def expand_variants(
    common: Settings, methods: Sequence[str], refiners: Sequence[str], vary: Options | None = None
) -> list[Variant]:
    """Every combination of a method, a refiner and values of the options in `vary`.

    With no `methods` or no `refiners`, the one in the `common` settings is used.
    """
    variants = []
    for method in _distinct_names(methods) or [common.method]:
        base = replace(common, method=method)
        by_refiner = [replace(base, refiner=refiner or None) for refiner in _distinct_names(refiners)] or [
            base
        ]
        for settings in by_refiner:
            # The options of another row's refiner would only repeat this row.
            other_refiners = set(_distinct_names(refiners)) - {settings.refiner}
            for values in product(*_option_axes(vary or {}, other_refiners)):
                variants.append(Variant(_with_options(settings, values), values))
    return variants


def with_each_setting(variants: Sequence[Variant], compare: Mapping[str, Sequence[Any]]) -> list[Variant]:
    """Each variant with every combination of the values in `compare`, which is by the setting's name."""
    known = [each.name for each in fields(Settings)]
    for name, values in compare.items():
        if name not in known:
            raise unknown("setting", name, known)
        if isinstance(values, str) or not isinstance(values, Sequence) or not values:
            raise VidtagError(f"Cannot compare the {name} {values!r}. Give a list of values.")
    combinations = [dict(zip(compare, values, strict=True)) for values in product(*compare.values())]
    return [
        replace(variant, settings=replace(variant.settings, **compared), compared=compared)
        for variant in variants
        for compared in combinations
    ]


class VariantRunner(Generic[Built]):
    """Runs the variants of a comparison, and leaves out those that fail.

    The constructor calls `build` on the settings of every variant, so that a wrong name or option is
    refused before any work. `name_of` gives each variant its name in the report.
    """

    def __init__(
        self,
        variants: Sequence[Variant],
        name_of: Callable[[Variant], str],
        build: Callable[[Settings], Built],
    ) -> None:
        settings_by_name = {name_of(variant): variant.settings for variant in variants}
        self.pending = {name: build(settings) for name, settings in settings_by_name.items()}
        self.failures: dict[str, str] = {}

    def run(
        self,
        measure: Callable[[str, Built], Measured],
        *,
        prepare: Callable[[Built], object] | None = None,
        keep_going: bool = True,
    ) -> dict[str, Measured]:
        """What `measure` returns for each variant, by name. The errors of the rest go in `failures`.

        `prepare` is called before each variant, for work that variants share. Its errors end the comparison,
        and so do those of `measure` without `keep_going`. It is also an error if every variant fails.
        """
        names = list(self.pending)
        if not names:
            raise VidtagError("There is nothing to compare. Give each varied option at least one value.")
        measured = {}
        for name in names:
            built = self.pending.pop(name)  # so that its model is freed before the next one loads
            if prepare:
                prepare(built)
            try:
                measured[name] = measure(name, built)
            except VidtagError as error:
                if len(names) == 1 or not keep_going:
                    raise
                self.failures[name] = str(error)
                log.warning("Left out %s. %s", name, error)
        if not measured:
            raise VidtagError(f"Every method failed. The first was {names[0]}: {self.failures[names[0]]}")
        return measured


def _distinct_names(names: Sequence[str]) -> list[str]:
    """The names without repeats. A single name may be given as a string."""
    return [names] if isinstance(names, str) else list(dict.fromkeys(names or ()))


def _option_axes(vary: Options, ignored_plugins: set[str]) -> Iterator[list[OptionValue]]:
    """For each varied option, the values to try."""
    for plugin, options in vary.items():
        if plugin in ignored_plugins:
            continue
        for option, values in options.items():
            listed = values.split(",") if isinstance(values, str) else values
            yield [OptionValue(plugin, option, value) for value in listed]


def _with_options(settings: Settings, values: Sequence[OptionValue]) -> Settings:
    options: dict[str, Mapping[str, Any]] = dict(settings.options)
    for plugin, option, value in values:
        options[plugin] = {**options.get(plugin, {}), option: value}
    return replace(settings, options=options)
