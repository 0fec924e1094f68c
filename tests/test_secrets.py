import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest

from irisd.secrets import Masker

SECRET = 'p@ss "wörd"&<1>'


@pytest.fixture
def masker():
    masker = Masker()
    masker.remember("PW", SECRET)
    return masker


@pytest.mark.parametrize(
    "spell",
    [
        str,
        str.upper,
        quote,
        quote_plus,
        html.escape,
        lambda s: quote(quote(s)),
        lambda s: json.dumps(s)[1:-1],
        lambda s: s[:8] + "…",
    ],
)
def test_every_spelling_is_masked(masker, spell):
    assert masker.text(f"a {spell(SECRET)} b").replace("…", "") == "a {{secret:PW}} b"


@pytest.mark.parametrize("user", ["", "a:", "ab:"])
def test_base64_is_masked_at_any_alignment(masker, user):
    assert "{{secret:PW}}" in masker.text(base64.b64encode((user + SECRET).encode()).decode())


def test_a_short_secret_garbles_neither_our_fields_nor_its_own_reference():
    masker = Masker()
    masker.remember("S", "s")
    masked = masker.data({"status": "success", "text": "is"})
    assert masked == masker.data(masked) == {"status": "success", "text": "i{{secret:S}}"}
