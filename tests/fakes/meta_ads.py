"""Meta's Marketing API: an ad account and its insights."""

import hmac
import json
from datetime import date

from tests.fakes.server import SECRET, FakeAdPlatform, Response, now

PURCHASES = ("offsite_conversion.fb_pixel_purchase", "purchase", "omni_purchase")
VERSIONS = ("v25.0", "v26.0", "v27.0")
ACCOUNT_FIELDS = {"id", "account_id", "name", "currency", "timezone_name", "account_status"}
PARAMETERS = {
    *("level", "fields", "filtering", "time_range", "time_increment", "sort"),
    *("limit", "after", "appsecret_proof"),
}
LEVELS = ("account", "campaign", "adset", "ad")
FIELDS = {
    *(f"{level}_{part}" for level in LEVELS for part in ("id", "name")),
    *("account_currency", "date_start", "date_stop", "spend", "impressions", "clicks"),
    *("inline_link_clicks", "actions", "action_values"),
}
STATUSES = {
    *("ACTIVE", "ADSET_PAUSED", "ARCHIVED", "CAMPAIGN_PAUSED", "DELETED", "DISAPPROVED"),
    *("IN_PROCESS", "PAUSED", "PENDING_BILLING_INFO", "PENDING_REVIEW", "PREAPPROVED"),
    "WITH_ISSUES",
}


def error(code, subcode=None, message="Refused", status=400, headers=None, **details):
    body = {"message": message, "type": "OAuthException", "code": code, **details}
    if subcode:
        body["error_subcode"] = subcode
    return Response({"error": body}, status, headers or {})


class FakeMetaAds(FakeAdPlatform):
    source_type = "meta_ads"
    channel = "meta"
    app_secret = None
    # The most days of ad rows that it gives without a job.
    most_days = 1000
    # The largest `limit` with which a job's rows may be asked for.
    most_job_rows = 5000

    def __init__(self):
        super().__init__()
        # Its answer to a report of more than `most_days`.
        self.too_much = error(1, message="Please reduce the amount of data", status=500)
        # Those that the token lists. Only the first has data.
        self.accounts = {"101": "Loja"}
        self.jobs = {}
        # How the next jobs end. Later ones complete.
        self.job_endings = []

    def settings(self):
        return {"account": "act_101", "token_env": "META_TOKEN"}

    def secrets(self):
        return {"META_TOKEN": SECRET, "META_APP_SECRET": self.app_secret or ""}

    def is_data_page(self, request):
        return request.path.endswith("/insights") and request.query.get("level") != "account"

    def answer(self, request):
        query = request.form if request.method == "POST" else request.query
        if request.headers.get("authorization") != f"Bearer {SECRET}":
            return error(190, message="Invalid OAuth access token")
        if self.app_secret:
            proof = hmac.new(self.app_secret.encode(), SECRET.encode(), "sha256").hexdigest()
            if query.get("appsecret_proof") != proof:
                return error(100, message="API calls from the server require an appsecret_proof")
        _, version, *path = request.path.split("/")
        if version > VERSIONS[-1]:
            return error(2500, message=f"Unknown path components: /{'/'.join(path)}")
        if version not in VERSIONS:
            return error(2635, message="You are calling a deprecated version of the Ads API.")
        if path == ["act_101", "insights"] and (refusal := _refusal(query)):
            return refusal
        match request.method, path:
            case "GET", ["act_101"]:
                fields = query.get("fields", "account_id").split(",")
                if unknown := set(fields) - ACCOUNT_FIELDS:
                    return error(100, message=f"Tried accessing nonexisting field {unknown}")
                about = {"currency": self.currency, "timezone_name": self.timezone}
                about |= {"account_id": "101"}
                return Response({"id": "act_101"} | {name: about.get(name) for name in fields})
            case "GET", ["me", "adaccounts"]:
                fields = query.get("fields", "account_id").split(",")
                if unknown := set(fields) - ACCOUNT_FIELDS:
                    return error(100, message=f"Tried accessing nonexisting field {unknown}")
                about = [
                    {"account_id": number, "name": name, "currency": self.currency}
                    for number, name in self.accounts.items()
                ]
                rows = [
                    {"id": f"act_{each['account_id']}"} | {name: each.get(name) for name in fields}
                    for each in about
                ]
                return self._paged(rows, query)
            case "GET", ["act_101", "insights"]:
                first, last = _range(query)
                if query["level"] == "ad" and (last - first).days >= self.most_days:
                    return self.too_much
                return self._page(query, query)
            case "POST", ["act_101", "insights"]:
                return self._start_job(query)
            case "GET", [job] if job in self.jobs:
                return Response({"id": job, **self.jobs[job]["states"].pop(0)})
            case "GET", [job, "insights"] if job in self.jobs:
                if self.jobs[job]["states"]:
                    return Response({"data": []})
                if int(query.get("limit", 25)) > self.most_job_rows:
                    return self.too_much
                return self._page(self.jobs[job]["query"], query)
        return error(100, 33, "Unsupported get request")

    def _start_job(self, query):
        done = {"async_status": "Job Completed", "async_percent_completion": 100}
        states = [
            {"async_status": "Job Running", "async_percent_completion": 100},
            {"async_status": "Job Completed", "async_percent_completion": 95},
            self.job_endings.pop(0) if self.job_endings else done,
        ]
        number = 601 + len(self.jobs)
        self.jobs[str(number)] = {"query": query, "states": states}
        return Response({"report_run_id": number})

    def _page(self, report, query):
        first, last = _range(report)
        rows = self._totals() if report["level"] == "account" else self._ads(report)
        fields = report["fields"].split(",")
        rows = [
            {name: row[name] for name in fields if name in row}
            | {"date_start": str(day), "date_stop": str(day)}
            for day, row in rows
            if first <= day <= last
        ]
        return self._paged(rows, query)

    def _paged(self, rows, query):
        if not rows:
            return Response({"data": []})
        start = int(query.get("after", "c0")[1:])
        end = start + min(self.page_size, int(query.get("limit", 25)))
        paging = {"cursors": {"before": f"c{start}", "after": f"c{end}"}}
        if end < len(rows):
            paging["next"] = f"{self.url}/next?access_token={SECRET}&after=c{end}"
        return Response({"data": rows[start:end], "paging": paging})

    def _totals(self):
        totals = dict(self.unexplained)
        for row in self.rows:
            totals[row.day] = totals.get(row.day, 0) + row.spend
        return [(day, {"spend": str(spend)}) for day, spend in sorted(totals.items())]

    def _ads(self, report):
        filters = json.loads(report.get("filtering", "[]"))
        shows_deleted = any("DELETED" in only["value"] for only in filters)
        return [(row.day, _ad(row)) for row in self.rows if shows_deleted or not row.deleted]


def _refusal(query):
    if unknown := set(query) - PARAMETERS:
        return error(100, message=f"Unknown parameters {unknown}")
    if unknown := set(query["fields"].split(",")) - FIELDS:
        return error(100, message=f"{unknown} is not valid for fields param")
    if query["level"] not in LEVELS or query.get("time_increment") != "1":
        return error(100, message="This fake gives only days, at a known level")
    for only in json.loads(query.get("filtering", "[]")):
        is_known = (only["field"], only["operator"]) == ("ad.effective_status", "IN")
        if not is_known or set(only["value"]) - STATUSES:
            return error(100, message=f"Filtering field {only['field']} is invalid")
    first, last = _range(query)
    if first > last:
        return error(100, message="since must be less than or equal to until in time_range")
    if (now().date() - first).days > 1127:
        return error(3018, message="The start date cannot be beyond 37 months")
    return None


def _range(query):
    days = json.loads(query["time_range"])
    return date.fromisoformat(days["since"]), date.fromisoformat(days["until"])


def _ad(row):
    ad = {
        "spend": str(row.spend),
        "impressions": str(row.impressions),
        "clicks": str(row.clicks + 7),  # likes and profile visits too
        "inline_link_clicks": str(row.clicks),
    }
    for level in ("campaign", "adset", "ad"):
        ad[f"{level}_id"], ad[f"{level}_name"] = getattr(row, level)
    for name, value in (("actions", row.purchases), ("action_values", row.revenue)):
        if value:
            kinds = ("add_to_cart", *PURCHASES)
            ad[name] = [{"action_type": kind, "value": str(value)} for kind in kinds]
    return ad
