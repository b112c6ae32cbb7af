"""What the ad platforms' exports share."""

from netroas.sources.tables.header import Header
from netroas.sources.tables.spend import SpendLayout

# Headers of platforms that netroas does not know, whose other columns are much like ours. Their
# files are read as plain spend, and never put under one of our channels.
_OTHER_PLATFORMS = "|".join(
    (
        "Spend in account currency|Pin clicks|Paid pin clicks|Pin ID",  # Pinterest
        "Swipe Ups|Swipes|eCPSU|Paid Impressions|Ad Squad Name|Ad Squad ID",  # Snapchat
        "Funding source name|Funding instrument|Tweet engagements|Tweet ID|Retweets",  # X
        "Subreddit|Community|Upvotes|eCPM",  # Reddit
        "Portfolio name|ACOS|7 Day Total Sales|14 Day Total Sales",  # Amazon, Mercado Ads
        "purchases7d|purchases14d|purchases30d|sales7d|sales14d|sales30d",  # Amazon's API
        "Taps|TTR|Avg CPT",  # Apple
        "Campaign Group Name|Total Spent|Total Social Actions",  # LinkedIn
        "Ad distribution|Top impr. rate|Abs. top impr. rate",  # Microsoft
    )
)


class AdExport(SpendLayout):
    def fits(self, header: Header, title: list[str]) -> bool:
        return super().fits(header, title) and not is_of_another_platform(header)


def is_of_another_platform(header: Header) -> bool:
    return bool(header.first_of(_OTHER_PLATFORMS))
