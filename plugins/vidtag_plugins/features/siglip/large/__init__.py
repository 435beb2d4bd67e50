"""The feature plugin of SigLIP 2's large size."""

from dataclasses import dataclass

from vidtag import Profile
from vidtag_plugins.features.siglip.extractor import Siglip2
from vidtag_plugins.features.siglip.model import LARGE


@dataclass
class Siglip2Large(Siglip2):
    """The large SigLIP 2, at four times the cost a picture. Downloads 3.5 GB once."""

    size = LARGE
    model = LARGE.identity
    profile = Profile.read(LARGE.data / "profile.json")
    boxes = LARGE.boxes
