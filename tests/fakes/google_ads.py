"""The Google Ads API: queries over a stream."""

import re
from dataclasses import replace
from datetime import timedelta

from tests.fakes.google_auth import OAUTH, FakeGoogle, unknown_keys
from tests.fakes.server import AdDay, FakeAdPlatform, Response, now

# The campaign that holds `unexplained` spend: it has no ad rows, and an account has no other spend.
PERFORMANCE_MAX = ("299", "Performance Max")
ACCESSIBLE = "customers:listAccessibleCustomers"
# An account that is listed, and can no longer be read.
CLOSED = "4445556666"
VERSIONS = ("v23", "v24", "v25", "v26")
# It still has an address, where the versions before it have none.
ENDED_VERSION = "v22"
NOT_FOUND = b"<!DOCTYPE html><html lang=en><title>Error 404 (Not Found)!!1</title><style>*{}"
QUERY = r"SELECT (.+) FROM (\w+)(?: WHERE segments\.date BETWEEN '([\d-]{10})' AND '([\d-]{10})')?"
FIELDS = {
    "customer": {"id", "descriptive_name", "currency_code", "time_zone", "manager"},
    "customer_client": {
        *("id", "descriptive_name", "currency_code", "time_zone", "manager", "level", "status")
    },
    "campaign": {"id", "name", "status", "advertising_channel_type"},
    "ad_group": {"id", "name", "status"},
    "ad_group_ad": {"status", "ad.id", "ad.name"},
    "metrics": {"cost_micros", "impressions", "clicks", "conversions", "conversions_value"},
    "segments": {"date"},
}
# From the top. A query may name its own resource's fields, and those of the ones above it.
RESOURCES = ("customer", "campaign", "ad_group", "ad_group_ad")


def failure(code, kind, name, **details):
    errors = [{"errorCode": {kind: name}, "message": "Refused", **details}]
    return {"error": {"code": code, "message": "Failed", "details": [{"errors": errors}]}}


class FakeGoogleAds(FakeGoogle, FakeAdPlatform):
    """A row whose `ad` is None is spend of its campaign that no ad has."""

    source_type = "google_ads"
    channel = "google"
    scope = "adwords"
    is_manager = False
    # The manager account that access is through, if any.
    manager = None

    def settings(self):
        return {"account": "111-222-3333", **OAUTH}

    def is_data_page(self, request):
        return b"FROM ad_group_ad" in request.body

    def answer_signed_in(self, request):
        _, version, path = request.path.split("/", 2)
        if version == ENDED_VERSION:
            return Response([failure(400, "requestError", "UNSUPPORTED_VERSION")], 400)
        if version in VERSIONS and (request.method, path) == ("GET", ACCESSIBLE):
            direct = (CLOSED, self.manager or "1112223333")
            return Response({"resourceNames": [f"customers/{number}" for number in direct]})
        if version not in VERSIONS or request.method != "POST":
            return Response(NOT_FOUND, 404, {"Content-Type": "text/html; charset=UTF-8"})
        if path == f"customers/{CLOSED}/googleAds:searchStream":
            return Response([failure(403, "authorizationError", "CUSTOMER_NOT_ENABLED")], 403)
        if self.manager and path == f"customers/{self.manager}/googleAds:searchStream":
            return self._as_manager(re.fullmatch(QUERY, request.json["query"]))
        is_known = path == "customers/1112223333/googleAds:searchStream"
        if not is_known or request.headers.get("login-customer-id") != self.manager:
            return Response([failure(403, "authorizationError", "USER_PERMISSION_DENIED")], 403)
        if refusal := unknown_keys(request.json, "query", "summaryRowSetting"):
            return refusal
        query = re.fullmatch(QUERY, request.json["query"])
        if fault := _fault_in(query):
            return Response([failure(400, *fault)], 400)
        _, resource, first, last = query.groups()
        if resource == "customer":
            about = {"currencyCode": self.currency, "timeZone": self.timezone}
            about |= {"descriptiveName": "Loja"}
            customer = {"id": "1112223333", "manager": self.is_manager, **about}
            return Response([{"results": [{"customer": customer}]}])
        rows = self._campaigns() if resource == "campaign" else [r for r in self.rows if r.ad]
        results = [_result(row) for row in rows if first <= str(row.day) <= last]
        size = self.page_size
        batches = [{"results": results[n : n + size]} for n in range(0, len(results), size)]
        return Response(batches or [{"fieldMask": "segments.date", "requestId": "r1"}])

    def _as_manager(self, query):
        fields, resource, _, _ = query.groups()
        known = {f"{resource}.{name}" for name in FIELDS.get(resource, ())}
        if not resource.startswith("customer") or set(fields.split(", ")) - known:
            return Response([failure(400, "queryError", "UNRECOGNIZED_FIELD")], 400)
        own = {"id": self.manager, "descriptiveName": "Agency", "manager": True}
        if resource == "customer":
            return Response([{"results": [{"customer": own}]}])
        client = {"descriptiveName": "Loja", "currencyCode": self.currency, "manager": False}
        clients = [
            own | {"status": "ENABLED"},
            client | {"id": "1112223333", "status": "ENABLED"},
            client | {"id": CLOSED, "status": "CLOSED"},
        ]
        return Response([{"results": [{"customerClient": each} for each in clients]}])

    def _campaigns(self):
        rest = [
            AdDay(day, spend, PERFORMANCE_MAX, impressions=0, clicks=0)
            for day, spend in self.unexplained.items()
        ]
        campaigns = {}
        for row in self.rows + rest:
            if total := campaigns.get(key := (row.day, row.campaign[0])):
                for name in ("spend", "impressions", "clicks", "purchases", "revenue"):
                    setattr(total, name, getattr(total, name) + getattr(row, name))
            else:
                campaigns[key] = replace(row, ad=None)
        return campaigns.values()


def _fault_in(query):
    if not query or query[2] not in RESOURCES:
        return "queryError", "UNEXPECTED_INPUT"
    fields, resource, first, _ = query.groups()
    for field in fields.split(", "):
        owner, _, name = field.partition(".")
        if name not in FIELDS.get(owner, ()):
            return "queryError", "UNRECOGNIZED_FIELD"
        if owner in RESOURCES[RESOURCES.index(resource) + 1 :]:
            return "queryError", "PROHIBITED_RESOURCE_TYPE_IN_SELECT_CLAUSE"
    if "segments.date" in fields and not first:
        return "queryError", "EXPECTED_FILTERS_ON_DATE_RANGE"
    if first and first < str(now().date() - timedelta(days=1127)):
        return "dateRangeError", "REQUESTED_DATE_GRANULARITY_NOT_SUPPORTED"
    return None


def _result(row):
    metrics = {
        "costMicros": str(int(row.spend * 10**6)),
        "impressions": str(row.impressions),
        "clicks": str(row.clicks),
        "conversions": row.purchases,
        "conversionsValue": row.revenue,
    }
    result = {
        "campaign": {"id": row.campaign[0], "name": row.campaign[1]},
        "metrics": {name: value for name, value in metrics.items() if value not in (0, "0")},
        "segments": {"date": str(row.day)},
    }
    if row.ad:
        result["adGroup"] = {"id": row.adset[0], "name": row.adset[1]}
        # A search ad has no name.
        result["adGroupAd"] = {"ad": {"id": row.ad[0]} | ({"name": row.ad[1]} if row.ad[1] else {})}
    return result
