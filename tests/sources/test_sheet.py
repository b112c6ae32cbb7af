from datetime import date, datetime
from decimal import Decimal
from io import BytesIO

import msgspec
import openpyxl
import pytest

from netroas.support.errors import SourceError
from tests.fakes.google_auth import OAUTH
from tests.fakes.server import Response
from tests.fakes.sheet import DOCUMENTS, FakeSheet, Formatted, Tab
from tests.sources.days import answer_first
from tests.sources.reading import source_for

PRIVATE = {"url": f"{DOCUMENTS}/doc-1/edit#gid=0", **OAUTH}


@pytest.fixture
def sheet():
    with FakeSheet() as fake:
        fake.text = 'dia,campanha,gasto\r\n01/11/2026,Pão,"1.250,50"'
        yield fake


def fetch(fake, **settings):
    source = source_for(fake, **settings)
    with source.resources:
        [path] = source.files()
        found = path.name, path.read_bytes()
    assert not path.parent.exists()
    return found


def cells_read(fake, **settings):
    _, content = fetch(fake, **(PRIVATE | settings))
    return list(openpyxl.load_workbook(BytesIO(content), data_only=True).active.values)


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("e/2PACX-key/pub?gid=7&single=true&output=csv", "pub?gid=7&single=true&output=csv"),
        ("e/2PACX-key/pubhtml?gid=7&single=true", "pub?gid=7&single=true&output=csv"),
        ("e/2PACX-key/pubhtml", "pub?output=csv"),
        ("doc-1/edit?usp=sharing", "export?format=csv"),
        ("doc-1/edit?gid=3#gid=7", "export?format=csv&gid=7"),
        ("doc-1/edit#gid=0", "export?format=csv&gid=0"),
        ("doc-1/export?format=csv&gid=7", "export?format=csv&gid=7"),
        ("doc-1/export?format=csv#gid=7", "export?format=csv&gid=7"),
    ],
)
def test_any_link_to_a_tab_gives_its_csv_with_no_credential(sheet, written, asked):
    assert fetch(sheet, url=f"{DOCUMENTS}/{written}") == ("sheet.csv", sheet.text.encode())
    assert [request.url.split("/")[-1] for request in sheet.requests] == [asked, "signed?n=1"]
    assert not any("authorization" in request.headers for request in sheet.requests)


def test_a_private_sheets_sign_in_page_is_an_error(sheet):
    sheet.is_public = False
    with pytest.raises(SourceError, match="sign-in"):
        fetch(sheet)


@pytest.mark.parametrize(
    "page",
    [
        Response(b"\n<!doctype html><p>Sign in", headers={"Content-Type": "text/csv"}),
        Response(b"", 302, {"Location": "https://accounts.google.com/ServiceLogin"}),
        Response(b"<html>", 401),
    ],
)
def test_so_is_one_that_comes_in_another_guise(sheet, page):
    answer_first(sheet, page)
    with pytest.raises(SourceError, match="sign-in"):
        fetch(sheet)


def test_a_server_errors_page_is_tried_again(sheet):
    answer_first(sheet, Response(b"<html>Later</html>", 503, {"Content-Type": "text/html"}))
    assert fetch(sheet)[1] == sheet.text.encode()


def test_a_wrong_address_and_endless_redirects_are_errors(sheet):
    with pytest.raises(SourceError, match="No sheet or tab"):
        fetch(sheet, url=f"{DOCUMENTS}/gone/edit")
    sheet.intercept = lambda _: Response(b"", 307, {"Location": "/again"})
    with pytest.raises(SourceError, match="redirects"):
        fetch(sheet)


def test_the_api_gives_exact_numbers_real_dates_and_text_that_stays_text(sheet):
    sheet.tabs[0].title = "Ana's/costs"
    sheet.tabs[0].cells = [
        ["dia", "campanha", "gasto", "cliques"],
        [date(2026, 11, 1), "=1+1", Decimal("1.255"), 46327],
        [date(2026, 11, 2), "120210000000000001"],
    ]
    assert cells_read(sheet, tab="Ana's/costs")[1:] == [
        (datetime.fromisoformat("2026-11-01"), "=1+1", 1.255, 46327),
        (datetime.fromisoformat("2026-11-02"), "120210000000000001", None, None),
    ]
    assert sheet.requests[-1].path.endswith("/values/%27Ana%27%27s%2Fcosts%27")


@pytest.mark.parametrize(
    ("ending", "tab", "found"),
    [
        ("#gid=0", None, "moved"),
        ("?gid=52#gid=52", None, "front"),
        ("", None, "front"),
        ("#gid=52", "Ads", "moved"),
    ],
)
def test_the_api_finds_a_tab_by_its_id_wherever_it_was_moved(sheet, ending, tab, found):
    sheet.tabs = [
        Tab(9, "Old", [["hidden"]], hidden=True),
        Tab(52, "Draft", [["front"]]),
        Tab(0, "Ads", [["moved"]]),
    ]
    assert cells_read(sheet, url=f"{DOCUMENTS}/doc-1/edit{ending}", tab=tab) == [(found,)]


def test_no_other_tab_stands_in_for_one_that_is_gone(sheet):
    sheet.tabs = [Tab(52, "Draft")]
    with pytest.raises(SourceError, match=r"no tab with the url's gid=0.*Draft"):
        cells_read(sheet)
    with pytest.raises(SourceError, match="no tab named Ads"):
        cells_read(sheet, tab="Ads")


@pytest.mark.parametrize(
    ("amount", "shown"),
    [
        ("38250.75", "R$ 38.250,75"),
        ("46327.11", "46,327.11"),
        ("31008.11", "31 008,11"),  # as a serial, it falls in month 11
        ("45999.9", "46.000"),
        ("46300", "46,3 mil"),
    ],
)
def test_an_amount_under_a_date_stays_an_amount(sheet, amount, shown):
    sheet.tabs[0].cells = [[date(2026, 3, 9)], [Formatted(Decimal(amount), shown)]]
    assert cells_read(sheet) == [(datetime.fromisoformat("2026-03-09"),), (float(amount),)]


@pytest.mark.parametrize(
    "shown", ["3/9/2026", "09/03", "2026-03-09 00:00", "9 de março de 2026", "9-Mar-26"]
)
def test_a_date_is_one_in_any_format(sheet, shown):
    sheet.tabs[0].cells = [[Formatted(date(2026, 3, 9), shown)]]
    assert cells_read(sheet) == [(datetime.fromisoformat("2026-03-09"),)]


def test_an_id_that_the_sheet_has_rounded_is_rejected(sheet, duck_shop):
    sheet.tabs[0].cells = [
        ["day", "campaign_id", "spend"],
        [date(2026, 3, 9), 120213456789012000, 5],
        [date(2026, 3, 9), 1812345678901234, 7],
    ]
    duck_shop.connect(sheet, **PRIVATE)
    assert duck_shop.sync()["rows_rejected"] == 1
    assert duck_shop.column("spend", key="id") == {"1812345678901234": "7.00"}


def test_the_same_cells_make_the_same_file_on_another_day(sheet, time_machine):
    sheet.tabs[0].cells = [["day", "spend"], [date(2026, 11, 1), 5]]
    before = fetch(sheet, **PRIVATE)
    time_machine.move_to("2030-01-01")
    assert fetch(sheet, **PRIVATE) == before


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"url": "doc-1"}, "whole address"),
        ({"tab": "Costs"}, "tab needs credentials"),
        (OAUTH, "the open sheet"),
    ],
)
def test_settings_that_could_read_the_wrong_tab_are_refused(sheet, settings, advice):
    with pytest.raises(msgspec.ValidationError, match=advice):
        source_for(sheet, **settings)


def test_a_sheet_of_sign_ups_loads_as_leads(sheet, duck_shop):
    sheet.text = "Carimbo de data/hora,E-mail,Status\r\n01/03/2026 09:00,a@example.com,novo"
    duck_shop.connect(sheet, layout="leads")
    duck_shop.sync()
    report = duck_shop.report()
    assert (report["from"], report["total"]["leads"]) == ("2026-03-01", 1)
