"""The GA4 Data API: reports on one property."""

from collections import Counter, defaultdict

from tests.fakes.google_auth import OAUTH, FakeGoogle, error, invalid, unknown_keys
from tests.fakes.server import Response

KEYS = (
    *("dateRanges", "dimensions", "metrics", "orderBys", "limit", "offset"),
    *("currencyCode", "keepEmptyRows", "returnPropertyQuota"),
)
DIMENSIONS = {"date", "sessionSource", "sessionMedium", "sessionCampaignName", "sessionCampaignId"}
METRICS = {"sessions", "engagedSessions", "ecommercePurchases"}


class FakeGa4(FakeGoogle):
    source_type = "ga4"
    scope = "analytics.readonly"
    timezone = "America/Sao_Paulo"
    # A report's rows past these are merged into one, which is "(other)" in every dimension.
    most_rows = 50_000

    def __init__(self):
        super().__init__()
        self.rows = []
        # Added to each report's own, such as {"subjectToThresholding": True}.
        self.metadata = {}

    def visit(self, day, sessions, source="fb", medium="cpc", campaign="Course", purchases=0):
        row = {
            "date": f"{day:%Y%m%d}",
            "sessionSource": source or "(direct)",
            "sessionMedium": medium or "(none)",
            "sessionCampaignName": campaign or "(not set)",
            "sessionCampaignId": "(not set)",
            "sessions": sessions,
            "engagedSessions": sessions // 2,
            "ecommercePurchases": purchases,
        }
        self.rows.append(row)
        return row

    def settings(self):
        return {"account": "555", **OAUTH}

    def is_data_page(self, request):
        return b"sessionSource" in request.body

    def answer_signed_in(self, request):
        if request.path != "/v1beta/properties/555:runReport":
            return error(403, "PERMISSION_DENIED", "User does not have sufficient permissions.")
        asked = request.json
        dimensions = [one["name"] for one in asked["dimensions"]]
        metrics = [one["name"] for one in asked["metrics"]]
        ordered = {one["dimension"]["dimensionName"] for one in asked.get("orderBys", ())}
        if unknown := (set(dimensions) - DIMENSIONS) | (set(metrics) - METRICS):
            return invalid(f"Field {unknown} is not a valid dimension or metric.")
        if ordered - set(dimensions):
            return invalid("An OrderBy field must also be among the dimensions.")
        if refusal := unknown_keys(asked, *KEYS):
            return refusal
        [days] = asked["dateRanges"]
        groups = defaultdict(Counter)
        for row in self.rows:
            if (
                days["startDate"].replace("-", "")
                <= row["date"]
                <= days["endDate"].replace("-", "")
            ):
                groups[tuple(row[name] for name in dimensions)].update({m: row[m] for m in metrics})
        merged = list(groups)[self.most_rows :]
        for key in merged:
            groups[("(other)",) * len(key)].update(groups.pop(key))
        metadata = self.metadata | ({"dataLossFromOtherRow": True} if merged else {})
        rows = [
            {
                "dimensionValues": [{"value": value} for value in key],
                "metricValues": [{"value": str(groups[key][name])} for name in metrics],
            }
            for key in sorted(groups)
        ]
        report = {
            "dimensionHeaders": [{"name": name} for name in dimensions],
            "metricHeaders": [{"name": name, "type": "TYPE_INTEGER"} for name in metrics],
            "metadata": {"currencyCode": "BRL", "timeZone": self.timezone, **metadata},
        }
        if rows:
            size = min(self.page_size, int(asked.get("limit", 10_000)))
            report |= {"rows": rows[int(asked.get("offset", 0)) :][:size], "rowCount": len(rows)}
        return Response(report)
