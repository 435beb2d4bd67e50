"""Good manners towards outside services, for any plugin that calls one."""

from vidtag.services.rate_limiter import Rate
from vidtag.services.service import Service, Unavailable

__all__ = ["Rate", "Service", "Unavailable"]
