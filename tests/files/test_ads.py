import io
from datetime import date
from decimal import Decimal

import openpyxl
import pytest

MARCH = {"first_day": date(2026, 3, 1), "last_day": date(2026, 3, 3)}
PIVOT = """\
Campaign name,Ad name,Platform,Amount spent (BRL),Reporting starts,Reporting ends
,,,60,2026-03-05,2026-03-05
Spring,All,All,60,2026-03-05,2026-03-05
Spring,Video,All,60,2026-03-05,2026-03-05
Spring,Video,facebook,45,2026-03-05,2026-03-05
Spring,Video,instagram,15,2026-03-05,2026-03-05
"""


def test_metas_summary_never_counts_and_a_campaign_called_all_does(read, sample):
    result = read(sample("meta"))
    assert (result["campaign"], result["spend"]) == (["Spring | Video", "All"], ["1100.5", "20.25"])
    assert (result["currency"], result["channel"]) == (["USD"] * 2, ["meta"] * 2)
    assert (result.reading.platform, result.warnings) == ("meta_ads", [])


def test_a_total_that_differs_warns(read, sample):
    assert "1500.00" in read(sample("meta").replace("1120.75", "1500")).warnings[0]


def test_an_accounts_summary_is_known_by_its_sum(read):
    header = "Reporting starts,Reporting ends,Amount spent (BRL)\n"
    days = "2026-03-13,2026-03-13,20\n2026-03-14,2026-03-14,10\n"
    assert read(f"{header}2026-03-13,2026-03-14,30\n{days}")["spend"] == ["20", "10"]
    assert read(f"{header}2026-03-12,2026-03-12,30\n{days}")["spend"] == ["30", "20", "10"]


def test_an_empty_export_has_no_rows(read):
    result = read('Reporting starts,Reporting ends,Ads,Amount spent (BRL)\n"No data available."\n')
    assert (len(result.raw), result.span) == (0, None)


def test_a_pivot_is_read_once_from_its_hidden_raw_sheet(read):
    made = openpyxl.Workbook()
    made.active.title = "Formatted Report"
    made.create_sheet("Raw Data Report").sheet_state = "hidden"
    for sheet in made:
        for line in PIVOT.splitlines():
            sheet.append(line.split(","))
    out = io.BytesIO()
    made.save(out)
    result = read(out.getvalue())
    assert (result["spend"], result.warnings) == (["45", "15"], [])


def test_a_formatted_pivot_gets_its_names_back(read):
    result = read(
        "Day,Campaign name,Ad name,,Amount spent (BRL)\n"
        "2026-03-05,All,All,,60\n,Spring,All,,60\n,,Video,,45\n,,Photo,,15\n,,,,60\n"
    )
    assert (result["campaign"], result["ad"]) == (["Spring"] * 2, ["Video", "Photo"])
    assert (result["spend"], result.warnings) == (["45", "15"], [])


def test_googles_range_is_spread_exactly_and_its_totals_are_left_out(read, sample):
    result = read(sample("google"))
    assert result["spend"] == ["33.34", "33.33", "33.33", "5.38", "5.37", "5.37"]
    assert result["impressions"][:3] == ["416", "416", "415"]
    assert result["campaign"][-1] == "Total: liquidação"
    assert (result["spread_from"][0], result["spread_to"][0]) == ("2026-05-05", "2026-05-07")
    assert ["spent 183.88 more" in warning for warning in result.warnings] == [True]


AD_GROUPS = """\
Ad group report
"March 1, 2026 - March 2, 2026"
Ad group status,Ad group,Campaign,Impr.,Cost
Enabled,Exact,Brand,100,50.00
Total: Ad groups,,,100,50.00
Total: Account,,,900,80.50
Total: Performance Max,,,800,30.50
"""


def test_what_googles_account_spent_beyond_its_ad_groups_is_kept_unallocated(read):
    result = read(AD_GROUPS)
    assert result["spend"] == ["25", "25", "15.25", "15.25"]
    assert (result["campaign"][2], result["impressions"][2], result.warnings) == (None, None, [])


def test_googles_account_totals_by_day_count_once(read):
    result = read(
        "Dia;Grupo de anúncios;Campanha;Impr.;Custo\n01/03/2026;A;B;1;5,00\n02/03/2026;A;B;1;7,00\n"
        "--;Total: Conta;;9;20,50\n"
        "01/03/2026;Total: Conta;;5;13,50\n02/03/2026;Total: Conta;;4;7,00\n"
    )
    assert (result["spend"], result["day"][2]) == (["5", "7", "8.5"], "2026-03-01")


@pytest.mark.parametrize("label", ["Total: Filtered ad groups", "Total: Campaign"])
def test_what_a_filter_hid_from_googles_report_is_told_and_not_counted(read, label):
    result = read(AD_GROUPS.replace("Total: Ad groups", label))
    assert (result["spend"], "30.50 more" in result.warnings[0]) == (["25", "25"], True)


@pytest.mark.parametrize(
    "header",
    [
        "Date,Campaign name,Ad group name,Spend in account currency,Pin clicks",
        "Date,Campaign Name,Ad Group Name,Amount Spent (USD),Clicks",
        "Day,Campaign Name,Ad Set Name,Amount Spent,Swipe Ups",
        "Date,Campaign name,Ad group name,Spend,Clicks",
        "Date,Campaign name,Currency,Cost,Portfolio name",
        "Date,Campaign,Ad group,Spend,Impr.",
        "Date,Campaign Name,Ad Set Name,Cost,Impression",
        "date,campaignName,adGroupName,cost,sales14d",
    ],
)
def test_an_unknown_platforms_export_is_never_put_under_one_of_our_channels(read, header):
    text = f"{header}\n2026-03-05,A,USD,3,1\n"
    result = read(text, columns={"spend": header.split(",")[3]})
    assert (result.reading.platform, result["spend"], result["channel"]) == (None, ["3"], [None])


def test_what_is_finer_than_a_cent_is_kept_when_spread(read):
    result = read("campaign,spend\nA,0.10000007\n", **MARCH)
    assert result["spend"] == ["0.04000007", "0.03", "0.03"]


@pytest.mark.parametrize(
    ("unit", "cell", "first", "last"),
    [("Week", "2026-02-23", 1, 1), ("Week", "2026-03-09", 9, 10), ("Month", "March 2026", 1, 10)],
)
def test_weeks_and_months_are_clipped_to_the_report(read, unit, cell, first, last):
    result = read(
        f'Report\n"March 1, 2026 - March 10, 2026"\n{unit},Campaign,Cost\n'
        f"{cell},Brand,10.00\n{cell},Total: Campaigns,10.00\n --,Total: Campaigns,10.00\n"
    )
    assert result["day"] == [f"2026-03-{day:02}" for day in range(first, last + 1)]
    assert (result.records["spend"].sum(), result.warnings) == (Decimal(10), [])


def test_a_report_with_no_days_asks_for_them(read, refusal):
    text = "Report 2020-01-01 to 2020-01-09\nAll time\nCampaign,Cost\nBrand,3.00\n"
    assert refusal(text).options == ("from", "to")
    assert read(text, **MARCH)["spend"] == ["1"] * 3


def test_a_keyword_report_is_not_taken_for_spend(refusal):
    text = "Keyword,Campaign,Day,Impr.,Cost\nguitar,Brand,2026-03-05,9,3.00\n"
    assert '"Keyword"' in str(refusal(text))


def test_tiktok_takes_its_range_from_the_files_name(read):
    text = "Campaign name,Primary status,Cost,Currency\nA,Active,4,USD\nTotal of 1 results,-,4,-\n"
    result = read(text, "Shop-Campaign Report(2026-03-01 to 2026-03-02).csv")
    assert (result["day"], result["spend"]) == (["2026-03-01", "2026-03-02"], ["2", "2"])
    assert result.reading.platform == "tiktok_ads"


def test_a_tiktok_report_may_have_no_campaign(read):
    result = read("Date,Cost,Impressions,Currency\n2026-03-05,10.5,4,BRL\n")
    assert (result["channel"], result["spend"]) == (["tiktok"], ["10.5"])


@pytest.mark.parametrize(
    "header",
    [
        "day,campaign,spend,campaign status",
        "dia,campanha,gasto,Interações",
        "day,campaign,spend,ad_group_name",
        "date,campaign_id,cost,currency",
    ],
)
def test_an_extra_column_does_not_make_a_plain_file_an_export(read, header):
    result = read(f"{header}\n2026-03-05,7,3,BRL\n")
    assert (result.reading.platform, result["spend"]) == (None, ["3"])


def test_googles_dated_totals_never_count_once_its_title_is_gone(read):
    result = read(
        "Day,Campaign,Cost\n2026-03-05,Brand,10\n2026-03-05,Total: sale,2\n"
        "2026-03-05,Total: Campaigns,12\n2026-03-05,Total: Account,15\n"
    )
    assert (result["campaign"], result.warnings) == (["Brand", "Total: sale"], [])


def test_subtotals_of_a_plain_file_never_count(read):
    result = read(
        "day,campaign,spend\n2026-03-05,Total Fitness,1\n2026-03-05,Total,1\n"
        "Subtotal,Total Fitness,1\n2026-03-06,,2\n,,3\n"
    )
    assert (result["campaign"], result["spend"]) == (["Total Fitness", None], ["1", "2"])


def test_a_named_row_without_a_day_is_bad_whatever_its_name(read):
    result = read("day,campaign,spend\n2026-03-05,A,1\n,Total Fitness,7\n,A Total,1\n")
    assert list(result.problems) == [3]


@pytest.mark.parametrize(
    "label",
    [
        "Total de 2 resultados",
        "Total: 2 resultados",
        "Total de resultados: 2",
        "2 resultados no total",
        "2 resultados en total",
    ],
)
def test_tiktoks_total_never_counts_however_it_is_translated(read, label):
    rows = f"Total Results,Ativa,10\nTotal 2026,Ativa,5\n{label},-,15\n"
    result = read(f"Nome da campanha,Status principal,Custo\n{rows}", "(20260305 to 20260305).csv")
    assert (result["spend"], result.warnings) == (["10", "5"], [])
