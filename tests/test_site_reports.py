from datetime import timedelta
from decimal import Decimal

import pytest

from netroas.support.errors import UsageError
from tests.fakes.ga4 import FakeGa4
from tests.fakes.search_console import FakeSearchConsole
from tests.sources.days import DAY, edit_pages

NEXT = DAY + timedelta(days=1)
LATER = DAY + timedelta(days=3)


@pytest.fixture
def ga4():
    with FakeGa4() as fake:
        fake.page_size = 100
        yield fake


@pytest.fixture
def console():
    with FakeSearchConsole() as fake:
        fake.page_size = 100
        yield fake


def sync(shop, fake, name, **settings):
    shop.connect(fake, name, since=DAY, **settings)
    shop.sync(name)


def advertise(shop):
    shop.load(
        f"""
        day,channel,campaign_id,campaign,ad_id,spend,clicks
        {DAY},meta,1,Course,11,30.00,60
        {DAY},meta,1,Course,12,20.00,40
        {NEXT},meta,1,Course,11,50.00,100
        {DAY},google,2,Brand,21,10.00,50
        {DAY},tiktok,3,Broken link,31,5.00,25
        """,
        source="ads",
    )


def table(shop, report, *fields, **options):
    found = shop.report(report, **options)
    rows = [*found["rows"], {**found["total"], "name": "total"}]
    return [tuple(row[field] for field in ("name", *fields)) for row in rows]


def test_visits_stand_beside_clicks_and_orders_and_no_side_multiplies_another(shop, ga4):
    ga4.visit(DAY, 80, purchases=3)
    ga4.visit(NEXT, 70, source="ig", medium="Cold|7", campaign="Old name|1", purchases=1)
    ga4.visit(DAY, 45, source="google", campaign="Brand")["sessionCampaignId"] = "2"
    ga4.visit(LATER, 9, source=None, medium=None, campaign="(direct)")
    # Before the spend, which must still find these visits.
    sync(shop, ga4, "analytics", final_after="5d")
    advertise(shop)
    shop.load(f"""
        payment_id,status,amount,created_at,utm_source,utm_campaign
        a,paid,100,{DAY} 10:00,fb,Course
        b,paid,100,{NEXT} 10:00,fb,Course
        c,pending,100,{NEXT} 11:00,fb,Course
        d,paid,100,{NEXT} 12:00,,
        early,paid,100,{DAY - timedelta(days=30)} 12:00,fb,Course
    """)
    fields = ("spend", "clicks", "sessions", "sessions_per_click", "orders", "analytics_purchases")
    total = ("total", "115.00", 275, 204, 0.7091, 3, 4)

    assert table(shop, "traffic", *fields) == [
        ("Course", "100.00", 200, 150, 0.75, 2, 4),
        ("Brand", "10.00", 50, 45, 0.9, 0, 0),
        ("Broken link", "5.00", 25, 0, 0.0, 0, 0),
        (None, "0.00", 0, 9, None, 1, 0),
        total,
    ]
    assert table(shop, "traffic", *fields, by="day") == [
        (str(DAY), "65.00", 175, 125, 0.7143, 1, 3),
        (str(NEXT), "50.00", 100, 70, 0.7, 2, 1),
        (str(NEXT + timedelta(days=1)), "0.00", 0, 0, None, 0, 0),
        (str(LATER), "0.00", 0, 9, None, 0, 0),
        total,
    ]
    assert table(shop, "traffic", *fields, by="channel")[-1] == total
    assert shop.warnings(name="traffic") == {}
    for kept in ("channel=facebook", "campaign=Course", "campaign=1"):
        assert table(shop, "traffic", *fields, filters=[kept])[-1][1:4] == ("100.00", 200, 150)

    # The visits of the first day are final. Its orders and spend are not, and later ones unread.
    days = table(shop, "traffic", "maturity", by="day")
    assert [days[n][1] for n in (0, 2)] == ["maturing", "incomplete"]
    early = shop.warnings(name="traffic", first_day=DAY - timedelta(days=1))
    assert str(DAY) in early["site_begins_later"]


def test_days_that_were_not_read_are_unknown_and_in_no_ratio(shop, ga4, console):
    before = DAY - timedelta(days=1)
    shop.load(
        f"day,channel,campaign,spend,clicks\n{before},meta,Course,9,900\n{DAY},meta,Course,1,100"
    )
    ga4.visit(DAY, 80)
    ga4.visit(LATER, 500)  # whose clicks are not loaded
    sync(shop, ga4, "analytics")
    sync(shop, console, "search")
    fields, days = ("clicks", "sessions", "sessions_per_click"), {"first_day": before}

    by_day = table(shop, "traffic", *fields, by="day", **days)
    assert by_day[:3] == [
        (str(before), 900, None, None),
        (str(DAY), 100, 80, 0.8),
        (str(NEXT), 0, 0, None),
    ]
    assert by_day[-1] == ("total", 1000, 580, 0.8)
    assert table(shop, "traffic", *fields, **days)[0] == ("Course", 1000, 580, 0.8)
    assert "900 clicks and 500 paid" in shop.warnings(name="traffic", **days)["unread_days"]
    unread = table(shop, "traffic", *fields, last_day=before)
    assert unread == [("Course", 900, None, None), ("total", 900, None, None)]
    searches = table(shop, "search", "clicks", by="day", last_day=DAY, **days)
    assert [clicks for _, clicks in searches] == [None, 0, 0]

    shop.connect(ga4, "analytics", since=DAY, enabled=False)
    assert shop.total(name="traffic", **days)["sessions_per_click"] == 0.8


def test_organic_visits_are_not_paid_and_placeholders_are_no_campaigns(shop, ga4):
    advertise(shop)
    ga4.visit(DAY, 40, source="google", campaign="Brand")
    ga4.visit(DAY, 900, source="google", medium="organic", campaign="(organic)")
    ga4.visit(DAY, 300, source="l.facebook.com", medium="referral", campaign="(referral)")
    ga4.visit(DAY, 20, source="ig", medium="Social", campaign="Course")
    ga4.visit(DAY, 50, source="fb", medium="Cold", campaign="Course")
    ga4.visit(DAY, 6, source="fb", medium="{{adset.name}}", campaign="{{campaign.name}}")
    ga4.visit(DAY, 7, source="newsletter", medium="weekly", campaign="Course")
    for word in ("(other)", "(cross-network)"):
        ga4.visit(DAY, 1, source="google", medium=word, campaign=word)["sessionCampaignId"] = word
    sync(shop, ga4, "analytics")

    assert table(shop, "traffic", "sessions", "paid_sessions", "clicks", by="channel") == [
        ("meta", 376, 56, 100),
        ("google", 942, 40, 50),
        ("tiktok", 0, 0, 25),
        ("newsletter", 7, 0, 0),
        ("total", 1325, 96, 175),
    ]
    assert shop.column("sessions_per_click", name="traffic", by="channel")["google"] == 0.8
    by_id = shop.column("sessions", key="id", name="traffic")
    assert by_id == {"1": 70, "2": 40, "3": 0, None: 1215}


def test_naming_a_property_picks_its_visits_and_keeps_the_spend(shop, ga4):
    advertise(shop)
    ga4.visit(DAY, 80)
    ga4.visit(DAY, 5, source="bing", medium="organic", campaign="(organic)")
    sync(shop, ga4, "store")
    ga4.rows.pop(0)
    ga4.timezone = "Europe/Lisbon"
    sync(shop, ga4, "blog")

    def total(*sources):
        return table(shop, "traffic", "sessions", "spend", filters={"source": sources})[-1][1:]

    assert [total(), total("blog"), total("store", "ads")] == [
        (90, "65.00"),
        (5, "65.00"),
        (80, "65.00"),
    ]
    assert "Europe/Lisbon" in shop.warnings(name="traffic")["timezone_mismatch"]
    assert shop.warnings(name="traffic", filters=["source=store"]) == {}


def test_spend_with_no_rate_is_warned_of_beside_visits(duck_shop, ga4):
    duck_shop.load(f"day,campaign,spend,currency,clicks\n{DAY},Course,10.00,USD,20")
    ga4.visit(DAY, 10)
    sync(duck_shop, ga4, "analytics")
    assert "USD 10.00" in duck_shop.warnings(name="traffic")["missing_rate"]


def test_the_three_levels_of_search_are_never_added(shop, console):
    console.search(DAY, 9, "bread course", "https://example.com/")
    console.search(DAY, 4, None, "https://example.com/blog")
    console.search(LATER, 1, "bread course", "https://example.com/")
    console.search(LATER, 2, "sourdough", "https://example.com/blog")

    def as_google_counts(body):
        for row in body.get("rows", ()):
            row["position"] = Decimal(2 if row["keys"][0] == str(DAY) else 12)
            if row["keys"][-1].endswith("/blog"):
                row["impressions"] += 100  # it also showed beside the other page

    edit_pages(console, as_google_counts)
    sync(shop, console, "search")
    fields = ("clicks", "impressions", "ctr", "position")
    total = ("total", 16, 160, 0.1, 3.875)

    assert table(shop, "search", *fields) == [
        ("bread course", 10, 100, 0.1, 3.0),
        ("sourdough", 2, 20, 0.1, 12.0),
        (None, 4, 40, 0.1, None),
        total,
    ]
    assert table(shop, "search", *fields, by="page") == [
        ("https://example.com/", 10, 100, 0.1, 3.0),
        ("https://example.com/blog", 6, 260, 0.0231, 6.6154),
        total,
    ]
    assert table(shop, "search", *fields, by="day") == [
        (str(DAY), 13, 130, 0.1, 2.0),
        (str(NEXT), 0, 0, None, None),
        (str(NEXT + timedelta(days=1)), 0, 0, None, None),
        (str(LATER), 3, 30, 0.1, 12.0),
        total,
    ]
    assert None not in shop.column("clicks", name="search", first_day=LATER)
    assert shop.total(name="search")["maturity"] == "maturing"
    assert shop.total(name="search", period="7d")["maturity"] == "incomplete"
    assert "America/Los_Angeles" in shop.warnings(name="search")["timezone_mismatch"]

    sync(shop, console, "second")
    assert shop.total(name="search")["clicks"] == 32
    assert shop.total(name="search", filters=["source=second"])["clicks"] == 16
    with pytest.raises(UsageError, match="Did you mean 'second'"):
        shop.report("search", filters=["source=secnod"])


def test_the_terminal_shows_both_reports_in_portuguese(duck_shop, ga4, console):
    duck_shop.configure('language = "pt-BR"')
    ga4.visit(DAY, 1234)
    console.search(DAY, 4, None)
    sync(duck_shop, ga4, "analytics")
    sync(duck_shop, console, "search")
    traffic = duck_shop.cli("report", "traffic", "--by", "day").stdout
    assert "Sessões" in traffic
    assert "1.234" in traffic
    assert "(anônimas)" in duck_shop.cli("report", "search").stdout


@pytest.mark.parametrize(("name", "needed"), [("traffic", "ga4"), ("search", "search_console")])
def test_with_no_such_source_the_report_is_empty_and_says_how_to_add_one(shop, name, needed):
    advertise(shop)
    for options in ({}, {"by": "day", "period": "30d"}):
        report = shop.report(name, **options)
        assert (report["rows"], report["total"]["clicks"]) == ([], 0)
        assert f"`netroas source {needed}`" in shop.warnings(name=name, **options)["no_source"]


@pytest.mark.parametrize(
    ("name", "field"),
    [("traffic", "adset"), ("traffic", "product"), ("search", "channel"), ("search", "campaign")],
)
def test_a_filter_that_the_site_knows_nothing_of_is_refused(duck_shop, name, field):
    with pytest.raises(UsageError, match=f"no {field} to filter by"):
        duck_shop.report(name, filters={field: "x"})
