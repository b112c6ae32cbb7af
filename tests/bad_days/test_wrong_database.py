"""Every command refuses a database that is not its own to use, and leaves it as it was."""

import pytest

from netroas.support.errors import UsageError
from tests.bad_days.limits import SALES
from tests.fakes.mercado_pago import FakeMercadoPago
from tests.fakes.server import ago


@pytest.mark.parametrize("cause", ["belongs to the project 'default'", "newer netroas"])
def test_no_command_touches_it(new_shop, cause):
    shop, other = new_shop(), new_shop()
    run = shop.load(f"{SALES},customer\np1,paid,7,2026-03-05,ana@example.com")
    path = shop.file(f"{SALES}\np2,paid,1,2026-03-05")
    before = shop.stored_text()
    with FakeMercadoPago() as gateway:
        shop.connect(gateway, since=ago(5).date())
        with shop.session(write=True) as session:
            if "newer" in cause:
                session.insert("control.migrations", version=9999)
            else:
                shop.configure('name = "second"\ntimezone = "Asia/Tokyo"')
        project = shop.project
        for command in (
            lambda: project.import_files(path),
            lambda: project.import_files(path, dry_run=True),
            lambda: project.import_files(shop.file("no table")),
            lambda: project.undo(run["id"]),
            lambda: project.report("roas"),
            lambda: project.explain(since="2026-03-05T00:00:00Z"),
            lambda: project.trace("p1"),
            lambda: project.forget("ana@example.com"),
            lambda: project.diff(other.folder),
            lambda: other.project.diff(shop.folder),
            project.sync,
            project.replay,
            project.status,
            project.check,
        ):
            with pytest.raises(UsageError, match=cause):
                command()
        assert not gateway.requests

    shop.configure("")
    with shop.project._warehouse() as warehouse, warehouse._engine.writing() as session:
        session.run("delete from control.migrations where version = 9999")
    assert shop.stored_text() == before
