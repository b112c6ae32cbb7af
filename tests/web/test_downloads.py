import csv
from io import StringIO

import pytest

from tests.shop import Shop

FORMULA = "a;=1+1;b"


@pytest.fixture(scope="module")
def music_shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop"))
    shop.load(f"""
        day,channel,campaign_id,campaign,spend,clicks,impressions
        2026-03-01,meta,1,Violão,1000.00,10,400
        2026-03-01,meta,2,VIOLAO 2,2000.50,0,0
        2026-03-01,meta,3,{FORMULA},5.00,0,0
    """)
    shop.load("""
        payment_id,status,amount,created_at,campaign_id,customer
        p,paid,1177.00,2026-03-01,1,ana@example.com
        q,paid,5.00,2024-03-01,1,bia@example.com
    """)
    return shop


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
