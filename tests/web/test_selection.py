import html
import re

import pytest

from tests.web.test_pages import words


@pytest.fixture(scope="module")
def music_shop(module_shop):
    module_shop.load("day,campaign,spend\n2026-03-01,Violão,10\n2026-03-01,Piano,5")
    return module_shop


def fault(answer):
    """The field that is marked as wrong, what it holds, and what is said beside it."""
    assert answer.status_code == 200
    marked = (
        r'<input[^>]* name="(\w+)" value="([^"]*)"[^>]*aria-invalid[^>]*>\s*<small[^>]*>([^<]+)'
    )
    (found,) = re.findall(marked, answer.text)
    return tuple(map(html.unescape, found))


@pytest.mark.parametrize(
    ("path", "field", "typed", "said"),
    [
        ("/?from=2026-03-09&to=2026-03-01", "to", "2026-03-01", "before the first"),
        ("/campaigns?from=0026-03-01", "from", "0026-03-01", "from 1980 to 2099"),
        ("/changes?to=soon", "to", "soon", "from 1980 to 2099"),
        ("/changes?since=0026-03-01T10:00", "since", "0026-03-01T10:00", "from 1980 to 2099"),
        ("/campaigns?filter=kind=odd", "value", "odd", "main, bump, upsell, renewal"),
        ("/filter?back=/campaigns&field=campaign&value=Harp", "value", "Harp", "Nothing has"),
        ("/filter?back=/&field=product&value=+", "value", "", "Nothing has"),
    ],
)
def test_a_bad_date_or_filter_is_said_at_its_field(visit, music_shop, path, field, typed, said):
    answer = visit(music_shop).get(path)
    name, value, message = fault(answer)
    assert (name, value) == (field, typed)
    assert said in message
    assert "R$15.00" in words(answer)


def test_a_page_with_no_field_for_it_says_that_it_left_the_filter_out(visit, music_shop):
    answer = visit(music_shop).get("/customers?filter=nonsense")
    assert "A filter was not applied" in words(answer)
    assert "nonsense" not in answer.text


def test_a_typed_name_is_found_whatever_its_accents_and_case(visit, music_shop):
    for path in ("/campaigns?q=VIOLAO", "/filter?back=/campaigns&field=campaign&value=violao"):
        page = words(visit(music_shop).get(path))
        assert "Violão R$10.00" in page
        assert "Piano" not in page
