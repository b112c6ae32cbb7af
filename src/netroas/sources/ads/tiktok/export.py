"""TikTok's exports, of which nothing is peculiar but their headers."""

from netroas.sources.ads.exports import AdExport
from netroas.sources.tables.layout import load_layouts

LAYOUTS = load_layouts(__file__, tiktok_ads=AdExport)
