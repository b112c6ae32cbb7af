import socket
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tests.fakes.meta_ads import FakeMetaAds
from tests.unattended.waiting import Gate
from tests.web.shops import TOKEN, days_ago, stocked

pytestmark = pytest.mark.slow


def test_it_syncs_on_schedule_behind_the_token_and_sigterm_ends_it_well(duck_shop, serving):
    duck_shop.keep_secrets(NETROAS_TOKEN=TOKEN)
    with FakeMetaAds() as fake:
        fake.spend(days_ago(1), "12.50")
        duck_shop.connect(fake, since=days_ago(2))
        with serving(duck_shop, "--schedule") as (process, url):
            roas, bearer = f"{url}/api/v1/reports/roas", f"Bearer {TOKEN}".encode()
            assert httpx2.get(roas).status_code == 401
            for _ in range(300):
                report = httpx2.get(roas, headers={"Authorization": bearer}, timeout=60).json()
                if report["rows"]:
                    break
                time.sleep(0.1)
            assert report["total"]["spend"] == "12.50"
            process.terminate()
            assert process.wait(60) == 0


def test_a_port_in_use_is_named(duck_shop):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = duck_shop.cli("serve", "--port", taken.getsockname()[1])
    assert (result.returncode, "Try another --port" in result.stderr) == (1, True)


def test_twenty_clients_see_only_whole_figures_while_another_process_imports(shop, serving):
    rows = "".join(f"n{number},paid,1.00,2026-03-02\n" for number in range(5000))
    file = stocked(shop).file(f"payment_id,status,amount,created_at\n{rows}")
    with serving(shop) as (_, url), httpx2.Client(base_url=url, timeout=120) as client:

        def revenue():
            answer = client.get("/api/v1/reports/roas")
            assert answer.status_code == 200, answer.text
            return answer.json()["total"]["net_revenue"]

        def watch(_):
            return {revenue() for _ in range(3) if importing.poll() is None}

        seen = {revenue()}
        with shop.start("import", file) as importing, ThreadPoolExecutor(20) as clients:
            seen = seen.union(*clients.map(watch, range(20)))
            while importing.poll() is None:
                seen.add(revenue())
        assert seen | {revenue()} == {"950.00", "5950.00"}


def test_it_answers_while_another_process_is_in_the_middle_of_a_sync(shop, visit):
    client = visit(stocked(shop))

    def spend():
        return client.get("/api/v1/reports/roas").json()["total"]["spend"]

    with FakeMetaAds() as fake:
        fake.spend(days_ago(1), "12.50")
        shop.connect(fake, "meta", since=days_ago(2))
        gate = Gate(fake)
        with shop.start("sync") as syncing:
            gate.wait()
            during = spend(), client.get("/sources").text
            gate.open()
            assert syncing.wait(60) == 0
    assert during[0] == "1400.00"
    assert "Another program started this sync" in during[1]
    assert spend() == "1412.50"
