"""Which photo source a run uses."""

from vidtag.plugins.checked.photo_source import CheckedPhotoSource, is_available
from vidtag.plugins.engine import Engine
from vidtag.plugins.settings import built_in_table
from vidtag.support.errors import VidtagError


def build_photo_source(engine: Engine) -> CheckedPhotoSource:
    """The reader of --photos, or else the chosen source, or else the first available service."""
    chosen, folder = engine.choices.photo_source, engine.settings.photos
    if not folder:
        return engine.build("photo-source", chosen or _first_available_service(engine))
    folder_source: str = built_in_table("photo_sources")["folder"]
    if chosen and chosen != folder_source:
        raise VidtagError(f"Both --photos and the photo source {chosen!r} are chosen. Leave one out.")
    return engine.build("photo-source", folder_source, path=folder)


def default_services() -> list[str]:
    """The photo sources to try when none is chosen, in order of preference."""
    return built_in_table("photo_sources")["services"]


def _first_available_service(engine: Engine) -> str:
    for name in default_services():
        if is_available(engine.registry.find("photo-source", name)):
            return name
    raise VidtagError("No photo service is available. Add --photos FOLDER, or choose a --photo-source.")
