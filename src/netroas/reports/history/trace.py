"""`trace`: every version of a payment, where each field came from, and why it has its campaign."""

from datetime import datetime
from decimal import Decimal

from netroas.reports.money.tracking import fixes
from netroas.settings.models import Config
from netroas.support.display import spell
from netroas.support.errors import UsageError
from netroas.support.money import cents, spelled
from netroas.support.retelling import retold
from netroas.support.translation import t
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import Row, Session, sql_file
from netroas.warehouse.history.lineage import Lineage, lineage_of

_PAYMENT_FIELDS = (
    *("status", "order_id", "method", "currency", "amount", "refunded_amount"),
    *("chargeback_amount", "fee", "fee_currency", "commission", "commission_currency"),
    *("gateway_net", "seller_shipping_cost"),
    *("created_at", "updated_at", "paid_at", "refunded_at", "charged_back_at"),
)
_ORDER_FIELDS = (
    *("ordered_at", "customer", "product", "kind", "parent_order_id", "affiliate", "tracking"),
)
TOLD_FIELDS = (*_PAYMENT_FIELDS, *_ORDER_FIELDS)
# A ledger's movements add up in these.
_SUMMED = ("refunded_amount", "chargeback_amount", "fee")
_FIGURES = ("gross_revenue", "refunds", "chargebacks", "net_revenue", "pending", "fees")
_COSTS = ("product_cost", "shipping_cost")
_PLACE = ("channel", "account", "campaign_id", "campaign", "adset_id", "adset", "ad_id", "ad")
_PRICED = f"""
    select {", ".join((*_FIGURES, *_COSTS, *_PLACE))},
        campaign_key, tracking_key, reason, evidence, has_items, fee_rate
    from silver.priced_sales
"""
_OF_PAYMENT = "where ref = $ref and source = $source and payment_id = $payment_id"


def trace(warehouse: Warehouse, payment_id: str) -> Row:
    """An id that no payment has is taken for an order's."""
    payment_id, config = payment_id.replace("\0", "").strip(), warehouse.config
    with warehouse.reading() as session:
        payments = _payments(session, config, payment_id) or [
            payment
            for source, own_id in session.tuples(
                sql_file(__file__, "order_payments"), id=payment_id
            )
            for payment in _payments(session, config, own_id)
            if payment["source"] == source
        ]
        if not payments:
            raise UsageError(
                "No source has a payment {id}, or such an order. Give its id as the gateway or "
                "the shop writes it.",
                id=repr(payment_id),
            )
    return {"payment_id": payment_id, "currency": config.currency, "payments": payments}


def _payments(session: Session, config: Config, payment_id: str) -> list[Row]:
    """One for each source that has this id."""
    lineage = lineage_of(session, payment_id)
    named = (v for v in lineage.versions if payment_id in (v["payment_id"], v["payment_alias"]))
    refs = {version["ref"] for version in named}
    own = [version for version in lineage.versions if version["ref"] in refs] + lineage.rejected
    ids = {version.get("payment_id") for version in own} - {None}
    return [
        _Trace(session, config, lineage, source, ids).result(own) | {"payment_id": payment_id}
        for source in sorted({version["source"] for version in own})
    ]


class _Trace:
    """One source's payment."""

    def __init__(
        self, session: Session, config: Config, lineage: Lineage, source: str, ids: set[str | None]
    ) -> None:
        self.session, self.zone, self.lineage, self.source = session, config.zone, lineage, source
        self.settings = config.attribution
        items = (i for i in lineage.items if i["source"] == source and i["payment_id"] in ids)
        self.item = next(items, {})
        self.sale, self.priced = (
            (self.item and session.row(f"{query} {_OF_PAYMENT}", **self.item)) or {}
            for query in ("select * from silver.known_sales", _PRICED)
        )

    def result(self, own: list[Row]) -> Row:
        versions = sorted(
            (version for version in own if version["source"] == self.source),
            key=lambda version: version["record_id"],
        )
        priced = self.priced

        def figures(names: tuple[str, ...]) -> Row:
            return {
                name: None if priced.get(name) is None else cents(priced[name]) for name in names
            }

        return {
            "source": self.source,
            "state": self._state(versions),
            "day": self.sale.get("day"),
            **figures(_FIGURES),
            "versions": [self._version(version) for version in versions],
            "fields": [*self._payment_fields(), *self._order_fields()] if self.item else [],
            "order": self._order() if self.item else None,
            "attribution": self._attribution() if priced else None,
            "notes": self._notes(),
            **figures(_COSTS),
            "items": self._items() if priced.get("has_items") else [],
        }

    def _items(self) -> list[Row]:
        items = self.session.rows(sql_file(__file__, "traced_items"), **self.sale)
        return [{**item, "cost": cents(item["cost"])} for item in items]

    def _notes(self) -> list[str]:
        notes = {
            "lapsed": t("It has lapsed unpaid, and no longer counts as pending."),
            "retried": t("Its customer paid another order, so it no longer counts as pending."),
        }
        found = [notes[reason]] if (reason := self.sale.get("given_up")) else []
        if self.sale.get("lacks_fee") and self.priced.get("fee_rate") is not None:
            found.append(t("It states no fee, so a rule of the settings gives one."))
        if gap := self.sale.get("net_gap"):
            amount = spelled(abs(gap), self.sale["currency"])
            found.append(
                t("Its amount less fees is {amount} from the gateway's net.", amount=amount)
            )
        return found

    def _state(self, versions: list[Row]) -> str:
        if not self.item:
            is_rejected = all(version["state"] == "rejected" for version in versions)
            return "rejected" if is_rejected else "withdrawn"
        if not self.sale:
            return "superseded"
        return "counted" if self.priced else "incomplete"

    def _version(self, version: Row) -> Row:
        return {
            **self._origin(version),
            "loaded_at": self._shown(version["loaded_at"]),
            "read_at": self._shown(version["read_at"]),
            "state": version["state"],
            "rank": version.get("place"),
            **{field: self._shown(version.get(field)) for field in TOLD_FIELDS},
            "error": version.get("error") and retold(version["error"]),
        }

    def _origin(self, version: Row) -> Row:
        return {
            "record": version["record_id"],
            "source": version["source"],
            "run": version["run_id"],
            "file": version["file_name"],
            "row": version["file_row"],
            "page": version["page"] or None,
        }

    def _standing(self, item: Row) -> list[Row]:
        versions = (v for v in self.lineage.versions if v["ref"] == item["ref"] and v["place"])
        return sorted(versions, key=lambda version: version["place"])

    def _payment_fields(self) -> list[Row]:
        versions = self._standing(self.item)
        values = {**self.item, "order_id": self.item["named_order"]}
        return [
            row for name in _PAYMENT_FIELDS for row in self._field(name, values[name], versions)
        ]

    def _order_fields(self) -> list[Row]:
        """These may come from the order's record, another of its payments, or a parent."""
        item = self.item

        def nearness(other: Row) -> tuple[bool, ...]:
            return (
                other["order_key"] != item["order_key"],
                not other["ordered_at"],
                other is not item,
            )

        relatives = [i for i in self.lineage.items if i["order_source"] == item["order_source"]]
        relatives.sort(key=nearness)
        members = [other for other in relatives if other["order_key"] == item["order_key"]]
        order = {**item, **self.sale}
        if order.get("evidence") == "parent":
            order["tracking_key"] = order["origin_key"]
        fields = []
        for name in ("sold_at", *_ORDER_FIELDS[1:]):
            key = "tracking_key" if name == "tracking" else name
            columns = ("ordered_at", "created_at") if name == "sold_at" else (key,)
            givers = (
                (column, other)
                for column in columns
                for other in (relatives if name in ("customer", "tracking") else members)
                if order.get(key) is not None and other[column] == order[key]
            )
            if giver := next(givers, None):
                column, other = giver
                version = next(v for v in self._standing(other) if v[column] == order[key])
                value = version["tracking"] if name == "tracking" else order[key]
                fields += self._field(name, value, [{**version, name: value}])
        return fields

    def _field(self, name: str, value: object, versions: list[Row]) -> list[Row]:
        """The fold chose `value`. This only finds the highest version that holds it."""
        givers = [version for version in versions if version[name] is not None]
        if value is None or not givers:
            return []
        movements = {v["movement"]: v for v in sorted(givers, key=lambda v: v["record_id"])}
        parts = [version for movement, version in movements.items() if movement]
        if name not in _SUMMED or not parts or sum(part[name] for part in parts) != value:
            parts = [version for version in givers if version[name] == value][:1]
        origins = [self._origin(part) for part in parts]
        return [{"field": name, "value": self._shown(value), "from": origins}] if origins else []

    def _order(self) -> Row:
        members = [i for i in self.lineage.items if i["order_key"] == self.item["order_key"]]
        records = {member["ref"] for member in members if member["payment_id"] is None}
        shown = ("source", "payment_id", "status", "currency", "amount")
        payments = sorted(
            (member for member in members if member["payment_id"] is not None),
            key=lambda member: (member["source"], member["payment_id"]),
        )
        return {
            "source": self.item["order_source"],
            "order_id": self.item["order_id"],
            "payments": [{field: self._shown(p[field]) for field in shown} for p in payments],
            "versions": [self._version(v) for v in self.lineage.versions if v["ref"] in records],
        }

    def _attribution(self) -> Row:
        sale, key = self.priced, self.priced["tracking_key"]
        clues = self.session.rows(sql_file(__file__, "matched_clues"), tracking=key) if key else []
        reason = None if sale["campaign_key"] else sale["reason"] or "no_tracking"
        tracking = (v["tracking"] for v in self.lineage.versions if v["tracking_key"] == key)
        evidence = sale["evidence"] or (
            "order" if sale["campaign_key"] or sale["account"] else None
        )
        giver = self._giver(evidence)
        rule, lead = giver.get("rule"), None
        if evidence == "lead" and giver:
            lead = {field: self._shown(giver[field]) for field in ("source", "day", "created_at")}
        if evidence == "rule" and not sale["account"]:
            reason = None
        why = [] if rule else [fixes()[reason] if reason else _why(clues, sale)]
        return {
            **{field: sale[field] for field in _PLACE},
            "tracking": giver["tracking"] if giver else next(tracking, None),
            "matches": clues,
            "reason": reason,
            "why": " ".join([*_whence(evidence, rule, lead), *why]),
            "evidence": evidence,
            "rule": rule,
            "lead": lead,
        }

    def _giver(self, evidence: str | None) -> Row:
        """The fold stored only what it took. This finds the rule or the lead that gave it."""
        if evidence not in ("rule", "lead"):
            return {}
        found = self.session.row(
            sql_file(__file__, f"placing_{evidence}"),
            ref=self.sale["ref"],
            payment_id=self.sale["payment_id"],
            lead_window=int(self.settings.lead_window.total_seconds()),
            picks_last=self.settings.lead_pick == "last",
        )
        return found or {}

    def _shown(self, value: object) -> object:
        if isinstance(value, Decimal):
            return cents(value) if cents(value) == value else value.normalize()
        return value.astimezone(self.zone) if isinstance(value, datetime) else value


def _whence(evidence: str | None, rule: int | None, lead: Row | None) -> list[str]:
    said = [t("It follows its parent order.")] if evidence == "parent" else []
    if lead:
        said.append(
            t(
                "It follows its buyer's lead of {day}, in the source {source}.",
                day=spell(lead["day"]),
                source=lead["source"],
            )
        )
    if rule:
        said.append(t("Attribution rule {number} of netroas.toml places it.", number=rule))
    return said


def _why(clues: list[Row], sale: Row) -> str:
    by_level = {clue["level"]: clue for clue in clues}
    if clue := by_level.get("campaign"):
        if clue["kind"] == "id":
            return t("Its tracking has this campaign's id, {value}.", value=clue["value"])
        return t("Its tracking has a name of this campaign, {value}.", value=repr(clue["value"]))
    if sale["account"] and (clue := by_level.get("ad") or by_level.get("adset")):
        return t(
            "Its tracking names an ad or ad set of this campaign, {value}.",
            value=repr(clue["value"]),
        )
    return t(
        "Its tracking has the campaign id {value}, which no spend knows yet.",
        value=sale["campaign_id"],
    )
