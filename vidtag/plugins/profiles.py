"""Finding a model's profile: the one that the user fitted, on top of the one that a plugin declares."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vidtag.core.profile import Profile
from vidtag.plugins.registry import Registry
from vidtag.support.cache import cache_key
from vidtag.support.errors import PluginError
from vidtag.support.files import home


class Profiles:
    """The profiles of one run, by model. Each is read when it is first needed."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._declared: dict[str, Profile] = {}
        self._in_use: dict[str, Profile] = {}

    def __getitem__(self, model: str) -> Profile:
        """The model's profile. A model without one gets the cautious defaults."""
        if model not in self._in_use:
            path = fitted_path(model)
            if path.is_file():
                self.use_fitted(replace(Profile.read(path), model=model))
            else:
                self.use(self.declared(model) or Profile(model))
        return self._in_use[model]

    def in_use(self) -> list[Profile]:
        return list(self._in_use.values())

    def declared(self, model: str) -> Profile | None:
        """The profile that some feature plugin declares for the model, whether or not that one is chosen."""
        if model not in self._declared:
            for entry in self._registry:
                if entry.kind == "feature":
                    with suppress(PluginError):  # a broken plugin stops only the runs that use it
                        self._declare_from_class(entry.load())
                if model in self._declared:
                    break
        return self._declared.get(model)

    def declare(self, model: str, profile: Profile) -> None:
        """Note an extractor's own profile, unless it names another model, as an inherited one may."""
        if profile.model in ("", model):
            self._declared[model] = replace(profile, model=model)

    def use(self, profile: Profile) -> None:
        """Use this profile for its model, in place of any other, for the rest of the run."""
        self._in_use[profile.model] = profile

    def use_fitted(self, fitted: Profile) -> None:
        """Use this profile, with the declared one's parts where it has none of its own."""
        base = self.declared(fitted.model) or Profile()
        parts, made_by = {**base.parts, **fitted.parts}, {**base.made_by, **fitted.made_by}
        self.use(replace(fitted, parts=parts, made_by=made_by))

    def _declare_from_class(self, extractor_class: object) -> None:
        profile = getattr(extractor_class, "profile", None)
        if isinstance(profile, Profile) and profile.model:
            self._declared.setdefault(profile.model, profile)


def fitted_path(model: str) -> Path:
    """Where `vidtag calibrate` keeps the model's profile."""
    readable = re.sub(r"[^a-z0-9]+", "-", model.lower())[:48].strip("-")
    return home("data") / "profiles" / f"{readable}-{cache_key(model)[:12]}.json"
