"""Whatever happens, a closed month stays as it was, and closing neither makes nor loses money."""

from random import Random

import pytest

from netroas.reports.finance import statement
from netroas.support import clock

BASES = ("sale", "event")
MONTHS = ("2025-01", "2025-02", "2025-03")
STEPS = ("payments", "close", "close", "reopen", "spend", "rates", "undo", "settings")


class Twins:
    """Both shops get the same data and settings, and only the first closes months."""

    def __init__(self, shops, random):
        self.shops, self.random = shops, random
        self.runs, self.closed, self.latest = [], {}, {}
        self._load("day,currency,rate\n2024-12-01,USD,5.4321")
        self.runs.clear()

    def payments(self):
        pick = self.random.choice
        rows = [
            f"{name},{pick(['paid', 'paid', 'refunded', 'charged_back', 'pending'])},"
            f"{self._money()},{pick(['', '3.5'])},0.9951,{pick(['BRL', 'BRL', 'USD'])},"
            f"{self._day()} 23:30,{pick(['', self._day()])},{pick(['', self._day()])},"
            f"{clock.now().isoformat()}"
            for name in self.random.sample("abcdefgh", 5)
        ]
        header = "payment_id,status,amount,refunded_amount,fee,currency,created_at,paid_at,"
        self._load("\n".join([f"{header}refunded_at,updated_at", *rows]))

    def spend(self):
        self._load(f"day,campaign,spend\n{self._day()},A,{self._money()}")

    def rates(self):
        self._load(f"day,currency,rate\n{self._day()},USD,{self.random.uniform(4, 6):.4f}")

    def undo(self):
        if self.runs:
            ids = self.runs.pop(self.random.randrange(len(self.runs)))
            for shop, run in zip(self.shops, ids, strict=True):
                shop.project.undo(run)

    def settings(self):
        toml = f"""
            timezone = "{self.random.choice(["America/Sao_Paulo", "Asia/Tokyo"])}"
            [costs]
            sales_tax = [{{ rate = {self.random.random() / 4:.4f}, since = {self._day()} }}]
            ad_tax = [{{ rate = 0.1215 }}]
            product = [{{ per_order = {self._money()} }}]
            expense = [{{ name = "Rent", per_month = {self._money()}, since = {self._day()} }}]
        """
        for shop in self.shops:
            shop.configure(toml)

    def close(self):
        if still_open := [month for month in MONTHS if month not in self.closed]:
            month = self.random.choice(still_open)
            self.shops[0].project.close(month)
            self.closed[month] = {basis: self.days_of(month, self.latest[basis]) for basis in BASES}

    def reopen(self):
        if self.closed:
            month = self.random.choice(sorted(self.closed))
            self.shops[0].project.reopen(month)
            del self.closed[month]

    def statement(self, basis):
        self.latest[basis] = self.shops[0].report("statement", by="day", basis=basis)
        return self.latest[basis]

    def days_of(self, month, report):
        rows = ({**row, "closed": None} for row in report["rows"] if row["id"].startswith(month))
        return [row for row in rows if set(row.values()) != {row["id"], "0.00", None}]

    def _load(self, text):
        self.runs.append([shop.load(text, overlap="replace")["id"] for shop in self.shops])

    def _money(self):
        return f"{self.random.uniform(5, 200):.2f}"

    def _day(self):
        return self.random.choice(["2025-01-15", "2025-01-31", "2025-02-28", "2025-03-01"])


@pytest.mark.slow
def test_a_closed_month_stays_and_the_whole_equals_a_twin_that_never_closed(
    shop, tmp_path, monkeypatch
):
    # Warnings are slow, and move no figure.
    monkeypatch.setattr(statement, "cautions", lambda scope, ledger: [])
    random = Random(f"closing {bool(shop.database)}")
    twins = Twins([shop, type(shop)(tmp_path / "twin")], random)
    adjusted = set()
    for step in ("settings", "payments", "close", *random.sample(STEPS, len(STEPS))):
        getattr(twins, step)()
        if step not in ("close", "reopen"):
            never_closed = twins.shops[1].total(name="statement")["operating_profit"]
        for basis in BASES:
            report = twins.statement(basis)
            for month, frozen in twins.closed.items():
                assert twins.days_of(month, report) == frozen[basis], (step, basis, month)
            assert report["total"]["operating_profit"] == never_closed, (step, basis)
            adjusted |= {basis for _ in report["origins"]}
    assert adjusted == set(BASES)
