"""Photo sources."""

from vidtag import Offer, hookimpl


@hookimpl
def vidtag_photo_sources() -> Offer:
    return {
        "flickr": f"{__name__}.flickr:Flickr",
        "openverse": f"{__name__}.openverse:Openverse",
        "folder": f"{__name__}.folder:Folder",
    }
