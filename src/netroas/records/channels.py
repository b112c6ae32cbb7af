"""The one table of channel aliases, for UTMs, site analytics and exports alike."""

import re
import unicodedata

_ALIASES = {
    "meta": (
        *("meta", "meta_ads", "fb", "fb_ads", "facebook", "facebook_ads"),
        *("face", "ig", "insta", "instagram", "instagram_ads", "messenger"),
        # What Meta's own {{site_source_name}} macro gives, beside fb and ig.
        *("an", "msg", "th"),
        *("facebook.com", "m.facebook.com", "l.facebook.com", "lm.facebook.com"),
        *("instagram.com", "l.instagram.com"),
    ),
    "google": ("google", "google_ads", "gads", "adwords", "google_adwords"),
    "tiktok": ("tiktok", "tiktok_ads", "tt", "tiktok.com"),
}
AD_CHANNELS = tuple(_ALIASES)


def channel_of(source: str | None) -> str | None:
    """`meta`, `google` or `tiktok` for any of their aliases, else the text in lower case."""
    text = unicodedata.normalize("NFC", source or "").strip().lower()
    return _CHANNELS.get(_letters(text), text) or None


def _letters(text: str) -> str:
    """What is left of a name without the punctuation, spaces and accents that people add."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text).lower())


_CHANNELS = {_letters(alias): channel for channel, aliases in _ALIASES.items() for alias in aliases}
