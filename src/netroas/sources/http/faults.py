"""The faults that any platform may report, worded once. `said` is what the platform answered."""

from netroas.sources.http.client import ThrottledError
from netroas.support.errors import PassingError, SourceError
from netroas.support.translation import t


def throttled(platform: str, said: str, *, block: float) -> ThrottledError:
    message = t("{platform} is limiting calls.", platform=platform)
    return ThrottledError(f"{message} {said}", block=block)


def passing(platform: str, said: str, kind: type[PassingError] = PassingError) -> PassingError:
    message = t("{platform} has a passing fault.", platform=platform)
    return kind(f"{message} {said}")


def bad_request(platform: str, said: str) -> SourceError:
    message = t("{platform} refused the request. Check the settings.", platform=platform)
    return SourceError(f"{message} {said}")


def retired(platform: str, version: str, said: str) -> SourceError:
    message = t(
        "{platform} does not serve version {version} of its API. "
        "Upgrade netroas, or set api_version to a current one.",
        platform=platform,
        version=version,
    )
    return SourceError(f"{message} {said}")
