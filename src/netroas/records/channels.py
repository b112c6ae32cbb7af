"""The one table of channel aliases, for UTMs, site analytics and exports alike."""

import re
import unicodedata
from functools import lru_cache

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
# What may stand beside a channel's name and leave it that channel: a placement, a kind of campaign,
# or that it is paid. Any other word, such as `bio`, makes a channel of its own.
_ADDED_WORDS = set(
    "ad ads anuncios paid pago paga cpc ppc cpm trafego e and mobile desktop feed feeds stories "
    "story reels explore marketplace instream video right column search pesquisa rede de display "
    "shopping pmax performance max demand gen discovery overlay profile inbox home".split()
)
UNPAID_MEDIUMS = (
    *("organic", "organico", "orgânico", "referral", "social", "bio", "email", "e-mail"),
    *("organic_social", "link_in_bio", "linkinbio", "link_bio", "newsletter", "direct_message"),
)


@lru_cache(maxsize=1024)
def channel_of(source: str | None) -> str | None:
    """`meta`, `google` or `tiktok` for any of their aliases, else the text in lower case."""
    text = unicodedata.normalize("NFC", source or "").strip().lower()
    words = map(_letters, re.split(r"[\W_]+", text))
    named = {_CHANNELS.get(word) for word in words if word and word not in _ADDED_WORDS}
    return _CHANNELS.get(_letters(text)) or (len(named) == 1 and named.pop()) or text or None


def paid_channel_of(source: str | None) -> str | None:
    """The channel of something known to be an ad: YouTube's ads are Google's."""
    channel = channel_of(source)
    as_google = channel_of(re.sub(r"you ?tube|(?<![a-z])yt(?![a-z])", "google", channel or ""))
    return as_google if as_google == "google" else channel


def _letters(text: str) -> str:
    """What is left of a name without the punctuation, spaces and accents that people add."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text).lower())


_CHANNELS = {_letters(alias): channel for channel, aliases in _ALIASES.items() for alias in aliases}
