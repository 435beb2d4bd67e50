"""Rate limits, retries, deadlines and model downloads, for plugins that call outside services."""

from vidtag.services.rate_limiter import Rate
from vidtag.services.service import Service, Unavailable

__all__ = ["Rate", "Service", "Unavailable"]
