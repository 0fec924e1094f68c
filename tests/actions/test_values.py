import pytest

from irisd.actions.addresses import to_url
from irisd.actions.assertions import url_matches
from irisd.actions.values import is_kept
from irisd_protocol.errors import InvalidValue


@pytest.mark.parametrize(
    ("given", "held"),
    [
        ("4242424242424242", "4242 4242 4242 4242"),
        ("555-123-4567", "+1 (555) 123-4567"),
        ("1234.5", "$1,234.50"),
        ("1234", "1.234,00 €"),
        ("1230", "12/30"),
        ("ab", "AB"),
        ("", "__/__"),
        ("01.02.2026", "01/02/2026"),
    ],
)
def test_a_reformatted_value_is_kept(given, held):
    assert is_kept(given, held)


@pytest.mark.parametrize(
    ("given", "held"),
    [
        ("123456", "1234"),
        ("-5", "5"),
        ("1.5", "15"),
        ("a@b.co", "abco"),
        ("O'Brien", "OBrien"),
        ("José", "Jos"),
        ("new", "oldnew"),
        ("", "old"),
        ("!!", ""),
        ("5", "-5"),
        ("01234", "1234"),
        ("+4412345678", "4412345678"),
        ("150", "1.50"),
    ],
)
def test_a_changed_value_is_not(given, held):
    assert not is_kept(given, held)


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("localhost:3000", "http://localhost:3000"),
        (":3000/a", "http://localhost:3000/a"),
        ("127.0.0.1:80/a?b", "http://127.0.0.1:80/a?b"),
        ("example.com/a", "https://example.com/a"),
        ("/cart", "http://shop.test/cart"),
        ("next.html", "http://shop.test/a/next.html"),
        ("#top", "http://shop.test/a/b#top"),
        ("HTTP:\\\\x.test\\a", "http://x.test/a"),
    ],
)
def test_typed_addresses(typed, url):
    assert to_url(typed, "http://shop.test/a/b", None) == url


def test_a_path_needs_a_site():
    with pytest.raises(InvalidValue, match="not a URL"):
        to_url("/cart", "", None)


def test_url_patterns():
    url = "http://shop.test/orders/7?tab=a%20b"
    assert [
        url_matches(url, pattern, exact=False) for pattern in ("/orders/*?tab", "a b", "/cart")
    ] == [True, True, False]
    assert [
        url_matches(url, pattern, exact=True) for pattern in ("/orders/7", url, "/orders", "/")
    ] == [True, True, False, False]
