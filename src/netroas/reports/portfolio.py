"""A project's row in the portfolio: its `roas` total, how that has changed, and its health."""

from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

from typing_extensions import TypedDict

from netroas.reports.health.maturity import Coverage
from netroas.reports.health.sources import describe_trouble
from netroas.reports.money.comparison import Days, compared, start_before, within
from netroas.reports.money.doubts import doubts
from netroas.reports.money.figures import Roas, figures
from netroas.reports.money.roas import summed
from netroas.reports.scope import Query, Scope
from netroas.reports.warnings import warnings_about_money, warnings_about_sources
from netroas.settings.models import Config
from netroas.support import clock
from netroas.support.translation import t
from netroas.warehouse.commit import ALL_DAYS
from netroas.warehouse.engines.base import Row, Session

# Those that need attention the most come first.
Standing = Literal["broken", "busy", "failing", "losing", "doubtful", "empty", "loading", "well"]

_LATEST_COMMIT = "select id, committed_at from control.commits order by id desc limit 1"
_DAY = timedelta(days=1)
_KEPT_DAYS, _KEPT_PERIODS = timedelta(days=731), 12
# With one of these, the sign of the profit is no verdict.
_LOPSIDED = {"spend_gap", "sales_gap"}


class Change(TypedDict):
    """The period's complete days, less the same days of the period before."""

    through: date
    spend: Decimal
    profit: Decimal | None


class PortfolioRows:
    """One project's rows. Money is summed anew only when something it depends on has changed."""

    def __init__(self) -> None:
        self._basis: object = None
        # The sums of each day, from which a period's are quickly made.
        self._recent: list[Row] | None = None
        self._kept: dict[tuple[date | None, date | None], Row] = {}

    def row(self, session: Session, config: Config, first: date | None, last: date | None) -> Row:
        scope = Scope(session, config, Query(first_day=first, last_day=last), "channel")
        commit = session.lasting_rows(_LATEST_COMMIT)
        basis = config, clock.today(config.zone), commit, scope.sources
        if basis != self._basis:
            self._basis, self._recent, self._kept = basis, None, {}
        if (first, last) not in self._kept:
            self._kept = dict(list(self._kept.items())[-_KEPT_PERIODS:])
            self._kept[first, last] = self._money(scope)
        money, problem = self._kept[first, last], next(_problems(scope), None)
        standing = "failing" if problem else money["standing"]
        return {**money, "ok": not problem, "standing": standing, "problem": problem}

    def _money(self, scope: Scope) -> Row:
        first, last = scope.first_day, scope.last_day
        coverage = scope.coverage
        daily = self._daily(scope, (start_before(first, last), last)) if first and last else []
        sums = within(daily, (first, last)) if first and last else []
        notices = [*warnings_about_sources(scope), *doubts(scope)]
        notices += warnings_about_money(scope, sums)
        codes, total = list(dict.fromkeys(notice["code"] for notice in notices)), figures(sums)
        # No source is in trouble when people have merely stopped uploading its files.
        ended = min(last or date.max, clock.today(scope.config.zone) - _DAY)
        if scope.stored_days[0] and coverage.maturity(ended, ended) == "incomplete":
            codes.append("behind")
        return {
            "from": first,
            "to": last,
            "standing": _standing(total, codes) if scope.stored_days[0] else "empty",
            "warning_codes": codes,
            "change": _change(daily, (first, last), coverage) if first and last else None,
            "maturity": coverage.maturity(first, last),
            **total,
        }

    def _daily(self, scope: Scope, days: Days) -> list[Row]:
        def sum_up(first: date, last: date) -> list[Row]:
            query = Query(first_day=first, last_day=last)
            return summed(Scope(scope.session, scope.config, query, "day"))

        since = clock.today(scope.config.zone) - _KEPT_DAYS
        if since <= (scope.stored_days[0] or since):
            since = ALL_DAYS[0]
        if days[0] < since:
            return sum_up(*days)
        if self._recent is None:
            self._recent = sum_up(since, ALL_DAYS[1])
        return self._recent


def unknown_row(standing: Standing, problem: str | None) -> Row:
    """Its figures are null, since zeros would pass for a quiet month."""
    unknown = dict.fromkeys(("from", "to", "change", *Roas.__annotations__))
    return {**unknown, "warning_codes": [], "ok": False, "standing": standing, "problem": problem}


def _problems(scope: Scope) -> Iterator[str]:
    """What keeps `status` from being ok."""
    yield from (describe_trouble(source) for source in scope.sources if source.trouble)
    for source in scope.sources:
        if source.state == "never_run":
            yield t("Nothing has come from {source} yet.", source=source.name)


def _standing(total: Row, codes: list[str]) -> Standing:
    if (total["profit"] or 0) < 0 and _LOPSIDED.isdisjoint(codes):
        return "losing"
    # After the first of two files, the profit looks like any other.
    is_one_sided = bool(total["spend"]) != bool(total["gross_revenue"] or total["pending"])
    return "doubtful" if codes or is_one_sided else "well"


def _change(daily: list[Row], period: Days, coverage: Coverage) -> Change | None:
    if not (found := compared(daily, period, coverage)):
        return None
    now, before = found.now, found.before
    is_known = None not in (now["profit"], before["profit"])
    profit = now["profit"] - before["profit"] if is_known else None
    return {"through": now["to"], "spend": now["spend"] - before["spend"], "profit": profit}
