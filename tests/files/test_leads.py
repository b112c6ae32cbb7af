"""Lists of sign-ups, and the files of sales that must never be taken for one."""

import pytest

from netroas import UsageError
from netroas.sources.layouts import is_outdated, layouts

META = """\
id\tcreated_time\tad_id\tad_name\tadset_id\tadset_name\tcampaign_id\tcampaign_name\tform_id\t\
form_name\tis_organic\tplatform\temail\tfull_name\tlead_status
l:1\t2026-03-01T09:00:00-05:00\tag:120200000000000301\tVideo\tas:21\tCold\tc:201\tLaunch\tf:9\t\
Form\tfalse\tig\tana@example.com\tAna\tCREATED
l:2\t2026-03-01T10:00:00-03:00\t\t\t\t\t\t\tf:9\tForm\ttrue\tig\tbia@example.com\tBia\t
l:3\t2026-03-01T11:00:00-03:00\t\t\t\t\t\t\tf:9\tForm\ttrue\t\ttest@meta.com\t\
<test lead: dummy data for full_name>\t
l:4\t2026-03-01T12:00:00-03:00\t1,2E+17\t\t\t\t1,2E+17\tLaunch\tf:9\tForm\tfalse\tfb\t\
caio@example.com\tCaio\t
"""


def test_activecampaign_has_starred_utms_and_the_day_first(read):
    found = read(
        "ID;Email;Nome;Data da criação;*Utm_source;*Utm_campaign\n"
        "1;ana@example.com;Ana;02/03/2026 09:00;fb;L1\n2;none;Bia;02/03/2026 09:00;;\n3;;;;;\n"
    )
    assert (found["created_at"], found["utm_campaign"]) == (["2026-03-02 12:00"], ["L1"])
    assert found.warnings == ["Rows that were left out: no e-mail address (2)."]


def test_an_origin_of_rd_station_is_a_channel_and_a_source(read):
    origins = ("Busca Paga | Facebook Ads", "Busca Orgânica | Google", "Desconhecido", "Email")
    header = "Email\tEstado\tTotal de conversões\tData da primeira conversão\t"
    header += "Origem da primeira conversão\tData da última conversão\n"
    row = "a@example.com\tSP\t2\t2026-03-01 09:00:00 -0300\t{}\t2026-04-01 09:00:00 -0300\n"
    found = read((header + "".join(map(row.format, origins))).encode("utf-16"))
    assert found["utm_source"] == ["Facebook Ads", "Google", None, "email"]
    assert found["utm_medium"] == ["cpc", "organic", None, None]
    assert (set(found["utm_campaign"]), set(found["created_at"])) == ({None}, {"2026-03-01 12:00"})


def test_mailchimp_falls_back_to_the_confirmation_and_never_to_the_last_change(read):
    found = read(
        "Email Address,Email Address,OPTIN_TIME,CONFIRM_TIME,LAST_CHANGED\n"
        "a@example.com,x@example.com,2026-03-01 09:00:00,2026-03-02 09:00:00,2026-05-01 09:00:00\n"
        "no,b@example.com,,2026-03-02 09:00:00,2026-05-01 09:00:00\n"
        "c@example.com,,,,2026-05-01 09:00:00\n"
    )
    assert found["customer"] == ["a@example.com", "b@example.com"]
    assert found["created_at"] == ["2026-03-01 12:00", "2026-03-02 12:00"]
    assert list(found.problems) == [4]


def test_metas_forms_place_by_id_or_name_and_leave_out_test_leads(duck_shop, read):
    found = read(META.encode("utf-16"))
    assert found["ad_id"] == ["120200000000000301", None, None]
    assert found.warnings == ["Rows that were left out: test lead (1)."]
    duck_shop.load("day,channel,campaign,spend\n2026-03-01,meta,Launch,30")
    duck_shop.load(META)
    rows = (f"{name},paid,1,2026-03-05,{name}@example.com" for name in ("ana", "bia", "caio"))
    duck_shop.load("\n".join(["payment_id,status,amount,created_at,email", *rows]))
    placed = duck_shop.sql("select payment_id, coalesce(campaign, channel) from gold.sales")
    assert dict(placed) == {"ana": "Launch", "bia": "instagram_organic", "caio": "Launch"}


@pytest.mark.parametrize(
    "text",
    [
        "Name,Email,Form Name (ID),Submission ID,Created At,Referrer\n"
        "A,a@example.com,F (1),7,2026-03-02 09:00:00,https:\\/\\/example.com\\/?utm_id=7",
        "Carimbo de data/hora,Endereço de e-mail,Qual valor você pode investir?,campaign_id\n"
        '02/03/2026 09:00:00,a@example.com,100,"1,2E+17"',
        "Timestamp,Email Address\n2026/03/02 9:00:00 AM GMT-3,a@example.com",
    ],
)
def test_forms_and_sheets(read, text):
    found = read(text + "\n")
    assert (found["customer"], found["created_at"]) == (["a@example.com"], ["2026-03-02 12:00"])
    assert (found["campaign_id"], found.problems) == ([None], {})
    assert bool(found["landing_page_url"][0]) == ("Referrer" in text)


def test_no_spelling_of_an_order_a_status_or_money_is_taken_for_leads():
    from netroas.sources.tables.leads import has_sales_column

    others = [layout for layout in layouts().values() if layout.kind != "leads"]
    names = {
        name
        for layout in others
        for field, aliases in layout.columns.items()
        if field in ("order_id", "status") or layout.is_amount(field)
        for name in aliases.split("|")
    }
    assert len(names) > 100
    assert [n for n in names if not has_sales_column([n], layouts()["mailchimp"], others)] == []


@pytest.mark.parametrize("column", ["Situação", "Valor (R$)", "Total pago", "Nº pedido", "Fatura"])
def test_a_broken_file_of_sales_is_refused_unless_it_is_called_leads(read, refusal, column):
    text = f"email,data,{column}\na@example.com,2026-03-01,1\n"
    said = str(refusal(text))
    assert "has no column for" in said
    assert "--layout leads" in said
    reading = read(text, layout="leads").reading
    assert (reading.kind, is_outdated(reading)) == ("leads", False)
    with pytest.raises(UsageError, match="--layout"):
        read(text, layout="lead")


def test_a_folder_of_leads_takes_the_layout_and_forgets_its_bad_rows(duck_shop):
    duck_shop.configure('[sources.list]\ntype = "files"\npath = "list.csv"\nlayout = "leads"')
    duck_shop.file(
        """
        order_id,created_at,email
        1,2026-03-01,bia@example.com
        2,Ana Secret,Ana@example.com
        3,ana@example.com,ana@example.com
        """,
        "list.csv",
    )
    assert (duck_shop.sync()["rows_rejected"], duck_shop.total()["leads"]) == (2, 1)
    duck_shop.project.forget("ana@example.com")
    stored = duck_shop.stored_text().lower()
    assert ("ana@" in stored, "ana secret" in stored) == (False, False)
    assert duck_shop.project.replay()["rows_different"] == 0


def test_exports_bring_their_landing_page_and_utm_id(read):
    shopify = read(
        "Name,Financial Status,Total,Created at,Landing Site\n"
        "#1,paid,10.00,2026-03-01 09:00:00 -0300,/p?utm_id=7\n"
    )
    stripe = read(
        "id,Status,Amount,Currency,Created (UTC),utm_id (metadata),landing_page_url (metadata)\n"
        "ch_1,Paid,10.00,brl,2026-03-01 09:00:00,7,/p\n"
    )
    assert set(shopify["landing_page_url"]) == {"/p?utm_id=7"}
    assert (stripe["utm_id"], stripe["landing_page_url"]) == (["7"], ["/p"])
