"""TikTok's Marketing API: an advertiser and its reports. Every error is an HTTP 200."""

import json
from collections import Counter
from datetime import date
from math import ceil

from tests.fakes.server import SECRET, FakeAdPlatform, Response

PARAMETERS = {
    *("advertiser_id", "advertiser_ids", "bc_id", "service_type", "report_type", "data_level"),
    *("dimensions", "metrics", "filtering", "start_date", "end_date", "query_lifetime"),
    *("page", "page_size", "order_field", "order_type", "query_mode", "enable_total_metrics"),
}
APP = {"app_id": "755", "secret": "app-secret-0123"}
ADVERTISER_FIELDS = {"advertiser_id", "name", "currency", "timezone", "display_timezone", "status"}
LEVELS = ("advertiser", "campaign", "adgroup", "ad")
# The levels at which each filter may be used.
FILTERS = {
    "campaign_status": {"campaign"},
    "adgroup_status": {"adgroup"},
    "ad_status": {"ad"},
    "campaign_ids": {"campaign", "adgroup", "ad"},
    "adgroup_ids": {"adgroup", "ad"},
    "ad_ids": {"ad"},
    "campaign_system_origins": {"campaign", "adgroup", "ad"},
}
FILTER_VALUES = {
    "status": {"STATUS_ALL", "STATUS_NOT_DELETE", "STATUS_DELETE"},
    "origins": {"TT_ADS_PLATFORM", "PROMOTE"},
}
FIGURES = {"spend", "impressions", "clicks", "complete_payment", "total_complete_payment_rate"}


def reply(code=0, message="OK", headers=None, **data):
    body = {"code": code, "message": message, "request_id": "q1", "data": data}
    return Response(body, headers=headers or {})


class FakeTikTokAds(FakeAdPlatform):
    source_type = "tiktok_ads"
    channel = "tiktok"
    offset_zone = "Etc/GMT+3"
    version = "v1.3"
    most_ads = 20_000
    # The most ad rows that it gives before it times out.
    most_rows = 1_000_000
    # TikTok's reference leaves this open.
    total_has_promote = False

    def __init__(self):
        super().__init__()
        # The ids of the campaigns that were made with Promote, in TikTok's app.
        self.promoted = set()

    def settings(self):
        return {"account": "701", "token_env": "TIKTOK_TOKEN"}

    def secrets(self):
        return {"TIKTOK_TOKEN": SECRET}

    def is_data_page(self, request):
        return request.query.get("data_level") == "AUCTION_AD"

    def answer(self, request):
        query = request.query
        if request.headers.get("access-token") != SECRET:
            return reply(40105, "Access token is incorrect or has been revoked.")
        if request.path == f"/open_api/{self.version}/oauth2/advertiser/get/":
            if query != APP:
                return reply(40002, "app_id or secret is missing or incorrect")
            return reply(list=[{"advertiser_id": "701", "advertiser_name": "Loja"}])
        if query.get("advertiser_id") != "701" and query.get("advertiser_ids") != '["701"]':
            return reply(40001, "No permission to operate advertiser")
        if not request.path.startswith(f"/open_api/{self.version}/"):
            return reply(40006, "The API version is not compatible.")
        endpoint = request.method, request.path.removeprefix(f"/open_api/{self.version}")
        if endpoint == ("GET", "/advertiser/info/"):
            if set(json.loads(query.get("fields", "[]"))) - ADVERTISER_FIELDS:
                return reply(40002, "fields: one or more value of the param is not acceptable")
            zone = self.offset_zone if self.timezone == "America/Sao_Paulo" else self.timezone
            zones = {"timezone": zone, "display_timezone": self.timezone}
            return reply(list=[{"name": "Loja", "currency": self.currency, **zones}])
        if endpoint == ("GET", "/report/integrated/get/"):
            fault = _fault_in(query)
            return reply(40002, fault) if fault else self._report(query)
        return Response(b"404 page not found", 404)

    def _report(self, query):
        first, last = date.fromisoformat(query["start_date"]), date.fromisoformat(query["end_date"])
        level, only = _level(query), _filters(query)
        origins = only.get("campaign_system_origins", ["TT_ADS_PLATFORM"])
        if level == "advertiser" and self.total_has_promote:
            origins = FILTER_VALUES["origins"]
        ads = [
            row
            for row in self.rows
            if ("PROMOTE" if row.campaign[0] in self.promoted else "TT_ADS_PLATFORM") in origins
            and row.campaign[0] in only.get("campaign_ids", row.campaign)
            and (
                not row.deleted
                or level == "advertiser"
                or only.get(f"{level}_status") == ["STATUS_ALL"]
            )
        ]
        headers = {}
        if level == "ad":
            if sum(first <= row.day <= last for row in ads) > self.most_rows:
                return reply(51010, "Internal service timed out.")
            newest = sorted({row.ad[0] for row in ads}, reverse=True)
            if len(newest) > self.most_ads:
                headers = {"X-Tt-Ads-Throttle": "Only the newest ads are returned."}
            rows = [
                (r.day, r.ad[0], _metrics(r)) for r in ads if r.ad[0] in newest[: self.most_ads]
            ]
        else:
            rows = self._totals(ads, level)
        asked = json.loads(query["metrics"])
        rows = [
            {
                "dimensions": {f"{level}_id": key, "stat_time_day": f"{day} 00:00:00"},
                "metrics": {name: metrics[name] for name in asked},
            }
            for day, key, metrics in rows
            if first <= day <= last
        ]
        page, size = int(query["page"]), min(self.page_size, int(query.get("page_size", 10)))
        counts = {"page": page, "total_number": len(rows), "total_page": ceil(len(rows) / size)}
        return reply(headers=headers, page_info=counts, list=rows[(page - 1) * size : page * size])

    def _totals(self, ads, level):
        totals = Counter()
        for row in ads:
            totals[row.day, row.campaign[0] if level == "campaign" else "701"] += row.spend
        if level == "advertiser":
            totals.update({(day, "701"): spend for day, spend in self.unexplained.items()})
        return [(day, key, {"spend": str(spend)}) for (day, key), spend in totals.items()]


def _level(query):
    return query["data_level"].removeprefix("AUCTION_").lower()


def _filters(query):
    filters = json.loads(query.get("filtering", "[]"))
    return {one["field_name"]: json.loads(one["filter_value"]) for one in filters}


def _fault_in(query):
    level = _level(query)
    if unknown := set(query) - PARAMETERS:
        return f"Unknown parameters: {unknown}"
    if query["report_type"] != "BASIC" or level not in LEVELS:
        return "Invalid report_type or data_level"
    if set(json.loads(query["dimensions"])) != {f"{level}_id", "stat_time_day"}:
        return "Invalid value for dimensions: they do not match data_level"
    parents = LEVELS[1 : LEVELS.index(level) + 1]
    names = {f"{parent}_{part}" for parent in parents for part in ("id", "name")}
    if unknown := set(json.loads(query["metrics"])) - FIGURES - names:
        return f"Invalid metric fields: {unknown}"
    span = date.fromisoformat(query["end_date"]) - date.fromisoformat(query["start_date"])
    if not 0 <= span.days < 30:
        return "max time span is 30 days when use stat_time_day"
    if int(query.get("page_size", 10)) > 1000:
        return "page_size must be at most 1000"
    for name, values in _filters(query).items():
        if level not in FILTERS.get(name, ()):
            return f"Invalid value for filter field: {name} is not supported"
        allowed = FILTER_VALUES.get(name.split("_")[-1], values)
        if not 0 < len(values) <= 100 or set(values) - set(allowed):
            return f"Invalid filter_value for {name}"
    return None


def _metrics(row):
    return {
        "campaign_id": row.campaign[0],
        "campaign_name": row.campaign[1],
        "adgroup_id": row.adset[0],
        "adgroup_name": row.adset[1],
        "ad_name": row.ad[1],
        "spend": str(row.spend),
        "impressions": str(row.impressions),
        "clicks": str(row.clicks),
        "complete_payment": str(row.purchases),
        "total_complete_payment_rate": str(row.revenue) if row.revenue else "-",
    }
