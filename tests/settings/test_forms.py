import socket
from decimal import Decimal

import pytest
from apprise import Apprise

from netroas.settings.addresses import SERVICES, Email, Ntfy, Slack, Telegram
from netroas.settings.alerts import Alerts
from netroas.settings.connecting import connectable_types, source_fields
from netroas.settings.forms import FieldError, changes_in, fields_of, lists_of
from netroas.settings.models import Attribution, Costs, ShippingCost, Tax
from netroas.sources import SOURCE_TYPES
from netroas.support.translation import speaking
from netroas.web.pages.settings import wording
from netroas.web.pages.settings.advice import UTM_TEMPLATES
from tests.test_manual import ATTRIBUTION, utm_templates

MAIL = {"recipient": "a@b.com", "sender": "c+d@e.com", "smtp_server": "smtp.e.com", "password": "p"}


def read(fields, table=None, **typed):
    return changes_in({name: [text] for name, text in typed.items()}, fields, table or {})


@pytest.mark.parametrize(
    ("language", "typed", "amount"),
    [
        *[("pt-BR", text, "1234.5") for text in ("1234,5", "1234.5", "1.234,50")],
        *[("en", text, "1234.5") for text in ("1234,5", "1234.5", "1,234.50")],
        ("pt-BR", "1,234", "1.234"),
        ("pt-BR", "0.123", "0.123"),
        *[("pt-BR", text, None) for text in ("1.234", "1,234.50", "1e3", "NaN", "-1", "1.2.3", "")],
        ("en", "1,234", None),
    ],
)
def test_a_number_is_read_as_meant_or_asked_about(language, typed, amount):
    with speaking(language):
        if amount:
            assert read(fields_of(ShippingCost), per_order=typed) == {"per_order": Decimal(amount)}
        else:
            with pytest.raises(FieldError):
                read(fields_of(ShippingCost), per_order=typed)


def test_a_year_of_two_digits_is_refused():
    with pytest.raises(FieldError, match="four digits"):
        read(source_fields("stripe"), since="0026-03-01")


def test_a_share_is_typed_and_shown_as_a_percentage():
    with speaking("pt-BR"):
        assert read(fields_of(Tax), rate="12,15 %") == {"rate": Decimal("0.1215")}
        assert fields_of(Tax)[0].shown({"rate": Decimal("0.10")}) == ["10"]
        assert read(fields_of(Tax), {"rate": Decimal("0.060")}, rate="6", since="") == {}


@pytest.mark.parametrize(
    "typed",
    [
        {"url": "http://docs.google.com/spreadsheets/d/a"},
        {"url": "https://docs.google.com.shop.test/spreadsheets/d/a"},
        {"url": "https://docs.google.com@shop.test/spreadsheets/d/a"},
        {"url": "https://shop.test/https://docs.google.com/spreadsheets/d/a"},
        {"url": "https://docs.google.com/spreadsheets/../url?q=a"},
        {"url": "https://docs.google.com/spreadsheets/%2e%2e/url"},
        {"api_version": "v27.0/me?method=delete&"},
    ],
)
def test_what_goes_into_an_address_keeps_its_shape(typed):
    with pytest.raises(FieldError):
        read(source_fields("sheet" if "url" in typed else "meta_ads"), **typed)


def test_no_form_takes_a_host_a_path_or_a_variables_name():
    assert set(SOURCE_TYPES) - set(connectable_types()) == {"files"}
    sheet = "https://docs.google.com/spreadsheets/d/a_B-1/edit?usp=sharing#gid=7"
    for source_type in SOURCE_TYPES:
        keys = "type base_url path key_file token_env client_id_env enabled".split()
        fields = source_fields(source_type)
        changes = read(fields, {"account": "1"}, **dict.fromkeys(keys, "x"), url=sheet)
        assert changes == ({"url": sheet} if source_type == "sheet" else {})
    assert [field.key for field in fields_of(Alerts) if field.is_credential] == []


def test_every_field_is_named_in_portuguese():
    forms = {each: source_fields(each) for each in SOURCE_TYPES}
    forms |= {name: fields_of(model) for name, model in SERVICES.items()}
    for name, model in {"costs": Costs, "attribution": Attribution, "alerts": Alerts}.items():
        forms[name] = fields_of(model)
        forms |= {f"{name}.{key}": fields_of(entry) for key, entry in lists_of(model).items()}

    def names():
        return {wording.of_field(topic, f)[0] for topic, fields in forms.items() for f in fields}

    with speaking("pt-BR"):
        portuguese = names()
    as_platforms_say = {"Client ID", "Client secret", "Refresh token", "Developer token"}
    assert names() & portuguese <= {*as_platforms_say, "account_id", "Site", "Layout", "SKU"}


def test_the_utm_templates_are_the_manuals():
    assert list(UTM_TEMPLATES.values()) == utm_templates(ATTRIBUTION)


@pytest.fixture
def resolved(monkeypatch):
    """What every name resolves to. Nothing is looked up, and nothing is sent."""
    addresses = ["93.184.216.34"]
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda *_: [(0, 0, 0, "", (each, 0)) for each in addresses]
    )
    return addresses


def test_apprise_reads_each_address_as_it_was_meant(resolved):
    def opened(address):
        (service,) = Apprise(address.url())
        return service

    telegram = opened(Telegram(bot_token="123:AA-b_c", chat_id="-100"))
    assert (telegram.bot_token, telegram.targets) == ("123:AA-b_c", [(-100, None)])
    slack = opened(Slack(webhook="https://hooks.slack.com/services/T01/B02/xY3"))
    assert (slack.token_a, slack.token_b, slack.token_c) == ("T01", "B02", "xY3")
    ntfy = opened(Ntfy(topic="loja-1"))
    assert (ntfy.host, ntfy.topics, ntfy.secure, ntfy.redirects) == (
        *("ntfy.sh", ["loja-1"], True, False),
    )
    password = "p @other.test/?smtp=other.test&pgppub=key, json://other.test#%41+"
    mail = opened(Email(**MAIL | {"password": password, "port": "465"}))
    assert (mail.smtp_host, mail.port, mail.secure_mode) == ("smtp.e.com", 465, "ssl")
    assert (mail.user, mail.password) == ("c+d@e.com", password)
    assert (mail.from_addr[1], mail.targets) == ("c+d@e.com", [(False, "a@b.com")])


@pytest.mark.parametrize(
    "address",
    [
        Telegram(bot_token="1:a?template=file", chat_id="1"),
        Telegram(bot_token="1:a", chat_id="1 json://other.test"),
        Slack(webhook="https://hooks.slack.com.other.test/services/T1/B2/c"),
        Slack(webhook="https://hooks.slack.com/services/T1/B2/c?template=file"),
        Ntfy(topic="a?attach=file"),
        *(Ntfy(topic="a", server=host) for host in ("localhost", "127.0.0.1", "0x7f.1", "[::1]")),
        *(Ntfy(topic="a", server=host) for host in ("a.com@other.test", "a.com:22", "a.com\n")),
        Email(**MAIL | {"recipient": "a@b.com&smtp=other.test"}),
    ],
)
def test_no_part_of_an_address_carries_another_host_or_an_option(resolved, address):
    with pytest.raises(FieldError, match="Write it like"):
        address.url()


@pytest.mark.parametrize("inside", ["127.0.0.1", "10.0.0.1", "100.64.0.1", "::ffff:127.0.0.1"])
def test_a_server_must_be_public_at_every_address(resolved, inside):
    resolved.append(inside)
    for address in (Ntfy(topic="a", server="push.shop.test"), Email(**MAIL)):
        with pytest.raises(FieldError, match="not on the public internet"):
            address.url()
