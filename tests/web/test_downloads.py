import csv
import html
import re
from io import BytesIO, StringIO

import openpyxl
import pytest

from tests.web.test_pages import with_parts

FORMULA = "a;=1+1;b"


@pytest.fixture(scope="module")
def music_shop(module_shop):
    module_shop.load(f"""
        day,channel,campaign_id,campaign,spend,clicks,impressions
        2026-03-01,meta,1,Violão,1000.00,10,400
        2026-03-01,meta,2,VIOLAO 2,2000.50,0,0
        2026-03-01,meta,3,{FORMULA},5.00,0,0
    """)
    module_shop.load("""
        payment_id,status,amount,created_at,campaign_id,customer
        p,paid,1177.00,2026-03-01,1,ana@example.com
        q,paid,5.00,2024-03-01,1,bia@example.com
    """)
    return module_shop


def cells(answer, delimiter=";"):
    assert answer.status_code == 200, answer.text
    return list(csv.DictReader(StringIO(answer.content.decode("utf-8-sig")), delimiter=delimiter))


def test_a_csv_opens_right_in_a_spreadsheet_of_its_locale(visit, music_shop):
    def get(**options):
        asked = {"format": "csv", "from": "2026-03-01", **options}
        return visit(music_shop).get("/api/v1/reports/roas", params=asked)

    brazilian = get(locale="pt-BR")
    assert brazilian.content.startswith(b"\xef\xbb\xbfid;name;")
    assert [(row["name"], row["spend"], row["net_roas"]) for row in cells(brazilian)] == [
        ("VIOLAO 2", "2000,50", "0,0"),
        ("Violão", "1000,00", "1,177"),
        (FORMULA, "5,00", "0,0"),
    ]
    assert cells(brazilian)[0]["profit"] == "-2000,50"
    assert ";=" not in get(locale="en").text
    assert get().content.startswith(b"id,name,")
    assert f"3,{FORMULA},meta" in get().text
    assert get(locale="xx").status_code == 400

    file = music_shop.folder / "out.csv"
    music_shop.cli("report", "--from", "2026-03-01", "--locale", "pt-BR", "--output", file)
    assert file.read_bytes() == brazilian.content


def linked(client, path, form="csv"):
    """What the page's download buttons give, from top to bottom."""
    pages = "".join(answer.text for answer in with_parts(client, path))
    links = re.findall(rf'href="([^"]+download={form}[^"]*)"', pages)
    return [client.get(html.unescape(link)) for link in links]


def test_a_pages_download_holds_what_it_shows_in_its_language(visit, music_shop):
    client = visit(music_shop)
    client.get("/columns?column=spend&column=ctr&column=net_roas")
    path = "/campaigns?from=2026-03-01&q=violao&sort=spend&lang=pt-BR"
    (download,) = linked(client, path)
    first, second = cells(download)
    assert (first["Campanha"], second["Campanha"]) == ("Violão", "VIOLAO 2")
    shown = ("Gasto", "CTR", "ROAS líquido", "Veredito")
    assert [first[heading] for heading in shown] == ["1000,00", "2,50%", "1,177", "Esperar"]
    assert "Lucro" not in first

    (workbook,) = linked(client, path, "xlsx")
    book = openpyxl.load_workbook(BytesIO(workbook.content))
    assert book.sheetnames == ["Campanha", "Total", "Avisos"]
    rows, total = (dict(zip(*[*tab.values][:2], strict=True)) for tab in book.worksheets[:2])
    assert (rows["CTR"], total["Gasto"]) == (0.025, 3005.5)
    (english,) = linked(client, "/campaigns?period=all&q=;&lang=en")
    assert [row["Campaign"] for row in cells(english, ",")] == ["a;'=1+1;b"]


def test_each_table_of_customers_and_each_segment_has_its_download(visit, music_shop):
    ltv, cohorts, *lists = map(cells, linked(visit(music_shop), "/customers?lang=pt-BR"))
    assert (ltv[0]["Canal"], ltv[0]["LTV"]) == ("meta", "591,00")
    assert (cohorts[0]["Coorte"], cohorts[0]["1"]) == ("mar. de 2024", "0,00%")
    assert [[(row["Cliente"][:3], row["Segmento"]) for row in rows] for rows in lists] == [
        [("ana", "Novos")],
        [("bia", "Perdidos")],
        [("ana", "Novos"), ("bia", "Perdidos")],
    ]
