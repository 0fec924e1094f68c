"""The policy as a pure function, and the gate with a resolver of our own. Nothing is dialled but loopback."""

import asyncio

import pytest

from irisd.browser.egress import Egress
from irisd.browser.policy import UrlPolicy

OPEN, GUARDED = UrlPolicy(), UrlPolicy(block_private=True)


@pytest.mark.parametrize(
    "host",
    [
        "localhost",
        "LOCALHOST.",
        "a.localhost",
        "printer.local",
        "127.1",
        "0",
        "0x7f000001",
        "0177.0.0.1",
        "１２７.０.０.１",
        "%31%32%37.0.0.1",
        "10.0.0.1",
        "172.31.0.1",
        "192.168.1.1",
        "100.64.0.1",
        "224.0.0.1",
        "[::1]",
        "[::]",
        "[fc00::1]",
        "[::ffff:10.0.0.1]",
        "[64:ff9b::a00:1]",
        "example.com@127.0.0.1",
        "127.0.0.1\\@example.com",
    ],
)
def test_private_hosts_are_refused_only_when_asked(host):
    for scheme in ("http", "wss"):
        assert "private" in GUARDED.refusal(f"{scheme}://{host}/")
        assert OPEN.refusal(f"{scheme}://{host}/") is None


@pytest.mark.parametrize(
    "host",
    [
        "169.254.169.254",
        "0xa9fea9fe",
        "[::ffff:169.254.169.254]",
        "[fd00:ec2::254]",
        "[fe80::1]",
        "metadata.google.internal.",
    ],
)
def test_metadata_addresses_are_always_refused(host):
    assert "metadata" in OPEN.refusal(f"http://{host}/")


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com",
        "http://10.example.com",
        "http://172.32.0.1",
        "about:blank",
        "data:text/html,x",
    ],
)
def test_public_urls_pass(url):
    assert GUARDED.refusal(url) is None


def test_an_allowed_host_is_allowed_on_its_port_alone():
    policy = UrlPolicy(True, ("localhost:3000",))
    assert (
        policy.refusal("http://localhost:3000/"),
        bool(policy.refusal("http://localhost:3001/")),
    ) == (None, True)


async def test_the_gate_refuses_a_public_name_that_resolves_privately(site):
    refusals = []

    async def resolve(host, port):
        return ["127.0.0.1"]

    gate = Egress(lambda: GUARDED, lambda *refusal: refusals.append(refusal), resolve)
    reader, writer = await asyncio.open_connection(
        "127.0.0.1", (await gate.start()).rpartition(":")[2]
    )
    writer.write(
        b"\5\1\0"
        + b"\5\1\0\3\x0bexample.com"
        + site.port.to_bytes(2, "big")
        + b"GET / HTTP/1.0\r\n\r\n"
    )
    reply = await reader.readexactly(4)
    writer.close()
    gate.close()
    assert (reply, site.hits) == (b"\5\0\5\2", [])
    assert "resolves to the private address 127.0.0.1" in refusals[0][2]
