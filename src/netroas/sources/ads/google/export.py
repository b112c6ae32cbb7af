"""Google Ads' exports."""

from decimal import Decimal

import polars as pl

from netroas.sources.ads.exports import AdExport, is_of_another_platform
from netroas.sources.tables.fields import Cells, Fields
from netroas.sources.tables.header import Header, range_line
from netroas.sources.tables.layout import COUNTS, LEVELS, load_layouts
from netroas.sources.tables.numbers import only
from netroas.sources.tables.roles import TOTAL_LABEL
from netroas.sources.tables.spend import is_undated
from netroas.sources.tables.table import Table
from netroas.sources.tables.totals import is_close, label_of
from netroas.support.errors import FileRefusedError
from netroas.support.translation import t

# Reports by these can hold only a part of the spend.
_PARTIAL = (
    "Keyword|Search keyword|Search term|Palavra-chave|Pesquisar palavra-chave|"
    "Palavra-chave de pesquisa|Termo de pesquisa|Palabra clave|Palabra clave de búsqueda|"
    "Término de búsqueda|Match type|Search keyword match type|Tipo de corresp.|"
    "Tipo de concordancia|Location|Matched location|Targeted location|Local|"
    "Local correspondente|Ubicación|Asset|Asset type|Recurso|Tipo de recurso|"
    "Audience segment|Segmento de público-alvo|Placement|Landing page|Página de destino|"
    "Item ID|ID do item|Product title|Topic"
)
_ACCOUNT = "(?i)^total ?: *(?:account|conta|cuenta)$"
_NARROWED = "(?i)filt|^total ?: *(?:campaign|campanha|campaña|ad group|grupo de an[uú]ncios)$"


class GoogleExport(AdExport):
    def needs_revision(self, header: Header) -> bool:
        return _is_below_campaigns(header)

    def fits(self, header: Header, title: list[str]) -> bool:
        """A line of dates above the header is a sign too."""
        if "spend" in header and range_line(title):
            others = f"{self.unless}|channel|canal|Campaign name|Nome da campanha"
            return not header.first_of(others) and not is_of_another_platform(header)
        return super().fits(header, title)

    def check(self, header: Header) -> None:
        if column := header.first_of(_PARTIAL):
            raise FileRefusedError(
                'A report by "{column}" can hold only a part of what was spent. '
                "Export the campaign, ad group or ad report instead.",
                column=column,
            )

    def is_label(self, cells: Cells, field: str) -> pl.Series:
        # A total has no status, so a campaign that has one is a campaign whatever its name.
        has_status = (~cells.text("delivery").str.contains(TOTAL_LABEL)).fill_null(False)
        is_label = super().is_label(cells, field) | cells.text(field).str.contains("(?i)^total ?:")
        return only(is_label & ~has_status, cells.text(field).is_not_null())

    def review(self, table: Table) -> None:
        """What the account spent beyond the rows, as on Performance Max, becomes a row too."""
        totals = table.totals()
        labels = label_of(totals)
        accounts = _spend_by_period(totals).filter(labels.str.contains(_ACCOUNT))
        if accounts.is_empty() or not table.row_count:
            return
        if accounts["period"].is_not_null().any():  # beside one for the whole range
            accounts = accounts.drop_nulls("period")
        details = pl.concat(_spend_by_period(fields) for fields in table.details())
        rests: list[tuple[int, Decimal]] = []
        for row, period, spend in accounts.unique("period", keep="first").iter_rows():
            rows = (details.filter(period=period) if period else details)["spend"]
            if spend > (summed := Decimal(rows.sum())) and not is_close(spend, summed, len(rows)):
                rests.append((row, spend - summed))
        # In a list of campaigns, only a filter can have hidden anything.
        is_whole = _is_below_campaigns(table.header) and not labels.str.contains(_NARROWED).any()
        has_days = not table.header.period or accounts["period"].is_not_null().all()
        if rests and is_whole and has_days:
            table.amend(_unexplained(rests, table.reading.decimal_mark))
        elif rests:
            table.warnings.append(
                t(
                    "The account spent {amount} more than the rows add up to. The rows were "
                    "loaded; export the report of all campaigns, removed ones too, to have it all.",
                    amount=f"{sum(rest for _, rest in rests):.2f}",
                )
            )


def _is_below_campaigns(header: Header) -> bool:
    return any(field in header for field in ("adset", "adset_id", "ad", "ad_id"))


def _spend_by_period(fields: Fields) -> pl.DataFrame:
    field = fields.header.period
    periods = only(fields.text(field), ~is_undated(fields, field)) if field else fields.nothing
    spend = fields.number("spend").fill_null(0)
    return pl.DataFrame({"row": fields.rows, "period": periods, "spend": spend})


def _unexplained(rests: list[tuple[int, Decimal]], mark: str) -> pl.DataFrame:
    texts = [(row, f"{rest.normalize():f}".replace(".", mark)) for row, rest in rests]
    blank = (*LEVELS, *COUNTS, "platform_purchases", "platform_revenue")
    amended = pl.DataFrame(texts, ["row", "spend"], orient="row")
    return amended.with_columns(**dict.fromkeys(blank, pl.lit("")))


LAYOUTS = load_layouts(__file__, google_ads=GoogleExport)
