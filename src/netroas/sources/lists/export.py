"""The leads layout, and what Mailchimp, RD Station and Meta's lead forms do their own way."""

import polars as pl

from netroas.sources.tables.fields import Cells, Fields
from netroas.sources.tables.layout import load_layouts
from netroas.sources.tables.leads import LeadsLayout, intact
from netroas.sources.tables.numbers import only
from netroas.sources.tables.words import each_distinct, fold, vocabulary
from netroas.support.translation import t

_RD_MEDIUMS = vocabulary(
    {
        "cpc": "Busca Paga|Paid Search|Display|Outras publicidades",
        "organic": "Busca Orgânica|Organic Search|Tráfego Direto|Direct",
        "referral": "Referência|Referral",
        "social": "Social",
        "email": "Email",
    }
)
_META_TEST = r"(?i)<test lead:|(?:^|[^\w.+-])test@(?:meta|fb)\.com(?:$|[^\w.-])"
# An ad set's name goes in utm_term, where one called "Organic" says nothing of being unpaid.
_META_UTMS = {"campaign": "utm_campaign", "adset": "utm_term", "ad": "utm_content"}


class Mailchimp(LeadsLayout):
    def sale_times(self, cells: Cells) -> pl.Series:
        return cells.text("created_at").fill_null(cells.text("confirmed_at"))


class RdStation(LeadsLayout):
    """Only the first conversion is read: the last may be the purchase itself."""

    def tracking(self, fields: Fields) -> pl.DataFrame:
        """An origin is a channel and a source, as in `Busca Paga | Facebook Ads`."""
        own = super().tracking(fields)
        is_needed = own["utm_source"].is_null() & own["utm_campaign"].is_null()
        is_needed &= ~own["landing_page_url"].str.contains("(?i)utm_").fill_null(False)
        parts = only(fields.text("origin"), is_needed).str.splitn("|", 2).struct.unnest()
        channel, source = (part.str.strip_chars().replace("", None) for part in parts)
        medium = each_distinct(channel, lambda text: _RD_MEDIUMS.get(fold(text)))
        return own.with_columns(
            pl.col("utm_source").fill_null(source.fill_null(only(medium, medium == "email"))),
            pl.col("utm_medium").fill_null(only(medium, source.is_not_null())),
        )


class MetaLeads(LeadsLayout):
    def left_out(self, cells: Cells) -> dict[str, pl.Series]:
        return {t("test lead"): cells.payloads.str.contains(_META_TEST), **super().left_out(cells)}

    def tracking(self, fields: Fields) -> pl.DataFrame:
        """As a link would tell it, so that a name finds spend that was exported without ids."""
        is_organic = fields.says("is_organic", "true", "verdadeiro", "1")
        told: dict[str, pl.Series] = {}
        for level, utm in _META_UTMS.items():
            bare = intact(fields.text(f"{level}_id").str.replace("^(?:c|as|ag):", ""))
            bare, name = (only(text, ~is_organic) for text in (bare, fields.name(level)))
            told |= {f"{level}_id": bare, utm: (name + "|" + bare).fill_null(name)}
        of_ad = pl.DataFrame(told)
        is_ad = of_ad.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        network = fields.meaning("platform", {"fb": "facebook", "ig": "instagram"})
        return (
            super()
            .tracking(fields)
            .with_columns(
                *(of_ad[f"{level}_id"] for level in _META_UTMS),
                *(pl.coalesce(of_ad[utm], utm) for utm in _META_UTMS.values()),
                utm_source=pl.when(is_ad)
                .then(pl.lit("meta"))
                .otherwise(pl.coalesce("utm_source", only(network.fill_null("meta"), is_organic))),
                utm_medium=pl.when(is_organic).then(pl.lit("organic")).otherwise("utm_medium"),
            )
        )


LAYOUTS = load_layouts(
    __file__, leads=LeadsLayout, mailchimp=Mailchimp, rd_station=RdStation, meta_leads=MetaLeads
)
