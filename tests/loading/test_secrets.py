"""What a project stores is masked by its own secrets alone. Logs are masked by everyone's."""

from netroas.support.secrets import Secrets
from tests.fakes.mercado_pago import FakeMercadoPago
from tests.fakes.server import SECRET, Response, ago

THEIRS = "black-friday-2026"


def test_another_projects_secret_is_an_ordinary_word_in_this_one(duck_shop, tmp_path, caplog):
    assert Secrets(tmp_path / "theirs", {"PASSWORD": THEIRS}.get)["PASSWORD"]
    with FakeMercadoPago() as gateway:
        gateway.sell(100, ago(2), extra={"description": f"sold {THEIRS} {SECRET}"})
        duck_shop.connect(gateway, since=ago(5).date())
        duck_shop.sync()
        gateway.intercept = lambda request: Response({"message": f"bad {THEIRS} {SECRET}"}, 400)
        duck_shop.project.sync()
    stored = duck_shop.stored_text()
    assert f"sold {THEIRS} ***" in stored
    assert f"bad {THEIRS} ***" in stored
    assert SECRET not in stored
    assert "bad *** ***" in caplog.text
