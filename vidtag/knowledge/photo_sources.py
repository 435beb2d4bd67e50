"""Which photo source a run uses."""

from vidtag.plugins.checked.photo_source import CheckedPhotoSource, is_available
from vidtag.plugins.engine import Engine
from vidtag.plugins.roles import roles
from vidtag.support.errors import VidtagError


def build_photo_source(engine: Engine) -> CheckedPhotoSource:
    """The reader of --photos, or else the chosen source, or else the first available service."""
    chosen, folder = engine.choices.photo_source, engine.settings.photos
    if not folder:
        return engine.build("photo-source", chosen or _first_available_service(engine))
    folder_source = roles().photo_folder_source
    if chosen and chosen != folder_source:
        raise VidtagError(f"Both --photos and the photo source {chosen!r} are chosen. Leave one out.")
    return engine.build("photo-source", folder_source, path=folder)


def _first_available_service(engine: Engine) -> str:
    for name in roles().photo_services:
        if is_available(engine.registry.find("photo-source", name)):
            return name
    raise VidtagError("No photo service is available. Add --photos FOLDER, or choose a --photo-source.")
