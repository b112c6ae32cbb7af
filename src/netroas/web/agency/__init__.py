"""One server for a folder of projects, each of which is a client."""

from netroas.web.agency.folder import Agency

__all__ = ["Agency"]
