from tests.web.shops import stocked


def test_smoke(office):
    stocked(office.shop("a"))
    client = office.visit()
    for path in ("/", "/api/v1/portfolio", "/p/a", "/p/a/sources", "/openapi.json", "/p/a/healthz"):
        answer = client.get(path)
        assert answer.status_code == 200, answer.text
    print(client.get("/api/v1/portfolio").json())
    assert client.get("/sources").status_code == client.get("/p/b/").status_code == 404
