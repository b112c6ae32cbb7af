import csv
from io import StringIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars import DataFrame, String

from netroas.records.tracking import with_tracking_keys
from netroas.records.values import TRACKING_FIELDS

SPEND = """
    day,channel,campaign_id,campaign,adset_id,adset,ad_id,ad,spend
    2026-03-01,meta,1,Old Name,11,Cold,111,Video,1
    2026-03-02,meta,1,Promoção de Verão,11,Cold,111,Video,1
    2026-03-02,meta,1,Promoção de Verão,12,Warm,121,Video,1
    2026-03-02,meta,2,Twin,21,Cold,211,Only here,1
    2026-03-02,meta,3,Twin,31,Cold,311,Video,1
    2026-03-02,meta,4,Launch | 2026,,,,,1
    2026-03-02,meta,5,Brand,,,,,1
    2026-03-02,google,6,Brand,61,Exact,91,,1
    2026-03-02,google,6,Brand,62,Broad,91,,1
    2026-03-02,tiktok,,No Ids,,Group,,Clip,1
    2026-03-01,meta,,Brand,,,,,1
    2026-03-02,meta,c-7,Lettered,,,,,1
"""
PACKED = "hQwK21wXxR".join(
    ["FBjLj0123456789abcdef01234567", "Cut...|2", "", "Only here|211::click::", ""]
)

# What an order carries, and where it belongs: (channel, campaign, ad set, ad, reason).
CASES = [
    ({"campaign_id": "1", "utm_campaign": "Twin|2"}, ("meta", "1", None, None, None)),
    ({"ad_id": "121"}, ("meta", "1", "12", "121", None)),
    ({"campaign_id": "1", "utm_content": "Only here|211"}, ("meta", "1", None, "211", None)),
    ({"utm_campaign": " PROMO%C3%87%C3%83O+de%20%20verão"}, ("meta", "1", None, None, None)),
    ({"utm_campaign": "old name"}, ("meta", "1", None, None, None)),
    ({"utm_campaign": "a|b%7C3", "utm_source": "ig"}, ("meta", "3", None, None, None)),
    ({"utm_campaign": "2", "utm_source": "{{site_source_name}}"}, ("meta", "2", None, None, None)),
    ({"utm_campaign": "c-7"}, ("meta", "c-7", None, None, None)),
    ({"utm_campaign": "Launch | 2026"}, ("meta", "4", None, None, None)),
    ({"utm_campaign": "Old Name|{{campaign.id}}"}, ("meta", "1", None, None, None)),
    ({"utm_campaign": "1", "utm_term": "warm", "utm_medium": "cpc", "utm_content": "Video"},
     ("meta", "1", "12", "121", None)),
    ({"utm_campaign": "1", "utm_content": "Video"}, ("meta", "1", None, None, None)),
    ({"utm_campaign": "Twin", "utm_content": "Only here"}, ("meta", "2", "21", "211", None)),
    ({"utm_campaign": "Brand", "utm_source": "Facebook"}, ("meta", "5", None, None, None)),
    ({"utm_campaign": "6", "utm_medium": "62", "utm_content": "91"},
     ("google", "6", "62", "91", None)),
    ({"utm_campaign": "No Ids|777", "utm_medium": "Group|778", "utm_content": "Clip|779"},
     ("tiktok", "No Ids", "Group", "Clip", None)),
    ({"campaign_id": "777", "utm_campaign": "No Ids"}, ("tiktok", "No Ids", None, None, None)),
    ({"utm_campaign": "Brand|999", "utm_source": "fb"}, ("meta", "999", None, None, None)),
    ({"xcod": PACKED}, ("meta", "2", "21", "211", None)),
    ({"sck": "fb|Old Name|Warm"}, ("meta", "1", "12", None, None)),
    ({"sck": PACKED, "utm_campaign": "1"}, ("meta", "1", None, None, None)),
    ({"utm_campaign": "Twin"}, (None, None, None, None, "ambiguous_name")),
    ({"utm_campaign": "Brand"}, (None, None, None, None, "ambiguous_name")),
    ({"utm_campaign": "Old Name", "utm_source": "Email"}, ("email", None, None, None, "no_match")),
    ({"utm_campaign": "Other", "utm_content": "Only here"}, (None, None, None, None, "no_match")),
    ({"utm_campaign": "{{campaign.name}}|{{campaign.id}}", "utm_source": "FB"},
     ("meta", None, None, None, "unfilled_macro")),
    ({"utm_campaign": "__CAMPAIGN_ID__"}, (None, None, None, None, "unfilled_macro")),
    ({"utm_source": "organic", "sck": "ig-bio"}, ("organic", None, None, None, "no_tracking")),
    ({"utm_campaign": "undefined"}, (None, None, None, None, None)),
]  # fmt: skip


def payments():
    text = StringIO()
    fixed = {"status": "paid", "amount": "10", "created_at": "2026-03-02"}
    writer = csv.DictWriter(text, ["payment_id", *fixed, *TRACKING_FIELDS], lineterminator="\n")
    writer.writeheader()
    writer.writerows({"payment_id": n, **fixed, **case} for n, (case, _) in enumerate(CASES))
    return text.getvalue()


@pytest.mark.parametrize("order", [1, -1], ids=["spend first", "sales first"])
def test_an_order_finds_its_campaign_whichever_file_came_first(shop, order):
    for text in [SPEND, payments()][::order]:
        shop.load(text)
    found = shop.sql(
        "select channel, campaign_id, adset_id, ad_id, reason from silver.priced_sales "
        "order by cast(payment_id as integer)"
    )
    assert [(case, row) for (case, _), row in zip(CASES, found, strict=True)] == CASES

    assert shop.column("name", key="id")["1"] == "Promoção de Verão"
    assert shop.column("spend", key="id")["5"] == "2.00"
    assert shop.column("net_roas", key="id")["999"] is None
    assert shop.column("orders", key="reason", name="tracking") == {
        "ambiguous_name": 2, "no_match": 2, "unfilled_macro": 2, "no_tracking": 2
    }  # fmt: skip
    assert shop.column("examples", key="reason", name="tracking")["no_match"] == [
        "Old Name",
        "Other",
    ]
    assert (
        shop.column("reason", key="value", name="tracking", by="value")["Twin"] == "ambiguous_name"
    )
    assert shop.total(name="tracking")["net_revenue"] == shop.column("net_revenue", key="id")[None]


def test_namesakes_in_two_accounts_are_two_campaigns(shop):
    shop.load("payment_id,status,amount,created_at,utm_campaign\na,paid,10,2026-03-01,Promo")
    shop.load("day,campaign,spend\n2026-03-01,Promo,5", source="first")
    assert shop.column("net_roas", by="account") == {"first": 2.0}
    assert shop.total(filters=["source=first"])["net_roas"] == 2.0

    second = shop.load("day,campaign,spend\n2026-03-01,Promo,7", source="second")
    assert shop.column("orders", key="reason", name="tracking") == {"ambiguous_name": 1}
    shop.project.undo(second["id"])
    assert shop.column("net_roas") == {"Promo": 2.0}


PIECES = st.sampled_from(
    ["|", "%", "%00", "%7C", "::", "jLj", "hQwK21wXxR", "{{", "}}", "7", "+", "fb"]
)
VALUES = st.none() | st.lists(PIECES | st.text(max_size=3), max_size=6).map("".join)


@settings(max_examples=100)
@given(
    st.lists(st.fixed_dictionaries(dict.fromkeys(TRACKING_FIELDS, VALUES)), min_size=1, max_size=4)
)
def test_any_utm_can_be_read(rows):
    frame, trackings = with_tracking_keys(DataFrame(rows, dict.fromkeys(TRACKING_FIELDS, String)))
    assert frame.height == len(rows)
    assert set(frame["tracking_key"].drop_nulls()) == {t.tracking_key for t in trackings}
    assert not any("\0" in clue.value for tracking in trackings for clue in tracking.clues)
