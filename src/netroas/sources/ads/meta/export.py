"""Meta's exports. In a pivot report, a row alone does not tell what it is."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

import polars as pl

from netroas.sources.ads.exports import AdExport
from netroas.sources.tables.fields import Cells, Fields
from netroas.sources.tables.header import Header
from netroas.sources.tables.layout import LEVELS, load_layouts
from netroas.sources.tables.reading import SEPARATOR
from netroas.sources.tables.table import Table
from netroas.sources.tables.totals import is_close
from netroas.support.translation import t


class MetaExport(AdExport):
    def whole_rows(self, header: Header, chunks: Iterator[pl.Series]) -> Iterator[pl.Series]:
        """A formatted report writes a parent's name only once. Here every row gets it back.

        Such a report is known by the blank header between its dimensions and its metrics.
        """
        dimensions = "".join("x" if cell else " " for cell in header.cells[: header.index["spend"]])
        width = dimensions.find("x ") + 1
        if not width:
            yield from chunks
            return
        above = [""] * width
        for chunk in chunks:
            rows = []
            for payload in chunk:
                cells = payload.split(SEPARATOR)
                first = next((i for i, cell in enumerate(cells[:width]) if cell.strip()), None)
                if first is not None:
                    cells[:first] = above[:first]
                    above = cells
                rows.append(SEPARATOR.join(cells))
            yield pl.Series(chunk.name, rows, dtype=pl.String)

    def is_total(self, cells: Cells) -> pl.Series:
        """The summary has dates, and no name."""
        return ~self.is_named(cells) if self.levels(cells) else super().is_total(cells)

    def has_total_label(self, cells: Cells) -> pl.Series:
        """Meta labels no total, but has `Total` as a type of budget."""
        return cells.nothing.is_not_null()

    def review(self, table: Table) -> None:
        table.mark_totals(_is_subtotal(table))

    def read(self, fields: Fields) -> pl.DataFrame:
        if "campaign" in fields:
            fields.reject(
                fields.text("campaign").is_null()
                & fields.text("campaign_id").is_null()
                & (fields.text("adset").is_not_null() | fields.text("ad").is_not_null()),
                "campaign",
                'a formatted report leaves names out. Use its "Raw Data Report" sheet.',
            )
        return super().read(fields)


def _is_subtotal(table: Table) -> pl.Expr:
    """Which rows sum up others, though nothing in them says so for certain."""
    header, warnings = table.header, table.warnings
    # A pivot writes `All` for each level that a subtotal spans. Table exports, whose period comes
    # first, have no subtotals: there it is a name.
    metrics_at = header.index["spend"]
    is_table = header.index.get("start", metrics_at) < metrics_at
    cells = pl.col("payload").str.split(SEPARATOR).list.head(0 if is_table else metrics_at)
    depth = cells.list.eval(pl.element().str.strip_chars().str.to_lowercase() == "all").list.sum()
    sums: dict[int, Decimal] = {}
    counts: Counter[int] = Counter()
    firsts: list[tuple[int, Decimal, str, str]] = []
    for fields in table.details():
        chunk = pl.DataFrame({"row": fields.rows, "payload": fields.payloads})
        frame = chunk.select("row", depth=depth).with_columns(
            spend=fields.number("spend").fill_null(0),
            start=fields.text("start"),
            end=fields.text("end"),
        )
        firsts = firsts or frame.head(2).select("row", "spend", "start", "end").rows()
        for level, spend, count in frame.group_by("depth").agg(pl.sum("spend"), pl.len()).rows():
            sums[level] = sums.get(level, Decimal()) + spend
            counts[level] += count
    if len(sums) > 1:
        # A setting that reads `All` in every row, such as the gender, adds to every depth.
        details, above, *others = sorted(sums)
        if is_close(sums[above], sums[details], counts[details]) or (others and not details):
            if not is_close(sums[above], sums[details], counts[details]):
                warnings.append(t('Rows named "All" were left out, but do not match the others.'))
            return depth > details
        warnings.append(t('Rows named "All" do not add up as subtotals, so they were counted.'))
    # With no names to leave blank, the summary is a first row that spans and sums the others.
    if len(firsts) > 1 and header.period != "day" and not any(f in header for f in LEVELS):
        (row, spend, start, end), (_, _, next_start, next_end) = firsts
        is_sum = spend and is_close(spend, sum(sums.values(), -spend), counts.total())
        if is_sum and (start != end or (start, end) == (next_start, next_end)):
            return pl.col("row") == row
    return pl.lit(False)


LAYOUTS = load_layouts(__file__, meta_ads=MetaExport)
