"""Search Console's search analytics, for one site."""

from collections import Counter
from decimal import Decimal
from urllib.parse import quote

from tests.fakes.google_auth import OAUTH, FakeGoogle, error, invalid, unknown_keys
from tests.fakes.server import Response

KEYS = ("startDate", "endDate", "dimensions", "type", "dataState", "rowLimit", "startRow")


class FakeSearchConsole(FakeGoogle):
    source_type = "search_console"
    scope = "webmasters.readonly"
    timezone = "America/Los_Angeles"
    site = "sc-domain:example.com"

    def __init__(self):
        super().__init__()
        self.rows = []

    def search(self, day, clicks, query="bread course", page="https://example.com/"):
        """Each click takes ten impressions. With no `query`, it is one that Google withholds."""
        row = {"date": str(day), "query": query, "page": page, "clicks": clicks}
        self.rows.append(row)
        return row

    def settings(self):
        return {"account": self.site, **OAUTH}

    def is_data_page(self, request):
        return request.path.endswith("/searchAnalytics/query")

    def answer_signed_in(self, request):
        site = quote(self.site, safe="")
        if request.path != f"/webmasters/v3/sites/{site}/searchAnalytics/query":
            return error(403, "PERMISSION_DENIED", "User does not have sufficient permission.")
        asked = request.json
        if refusal := unknown_keys(asked, *KEYS) or _bad_value(asked):
            return refusal
        clicks = Counter()
        for row in self.rows:
            keys = tuple(row[name] for name in asked["dimensions"])
            if asked["startDate"] <= row["date"] <= asked["endDate"] and all(keys):
                clicks[keys] += row["clicks"]
        rows = [
            {"keys": keys, "clicks": n * 1.0, "impressions": n * 10.0, "position": Decimal("6.2")}
            for keys, n in clicks.most_common()
        ]
        page = rows[asked.get("startRow", 0) :][: min(self.page_size, asked.get("rowLimit", 1000))]
        return Response(
            {"responseAggregationType": "byProperty"} | ({"rows": page} if page else {})
        )


def _bad_value(asked):
    is_good = (
        asked["startDate"] <= asked["endDate"]
        and set(map(str.lower, asked["dimensions"])) <= {"date", "query", "page"}
        and asked.get("type", "web").lower() in ("web", "image", "video", "news", "discover")
        and asked.get("dataState", "final").lower() in ("final", "all")
        and 1 <= asked.get("rowLimit", 1000) <= 25_000
        and asked.get("startRow", 0) >= 0
    )
    return None if is_good else invalid("Request contains an invalid argument.")
