"""The guard on feeds' links. Only these tests' servers are asked; other addresses stay text."""

import socket
import threading
import time
from contextlib import suppress
from ipaddress import ip_network

import pytest

from models.errors import TocsinError
from pipelines.sources.guard import is_allowed
from pipelines.sources.http import Client, HttpOptions
from pipelines.sources.news.browser import Browser, web_address
from tests.loopback import Loopback, Reply


def get(link, allowed=("127.0.0.1",), **limits):
    options = HttpOptions(seconds_between_requests=0, private_networks=allowed, **limits)
    with Client(options, "") as client, client.for_links() as links:
        return Browser(links).get(link)


def redirect(location):
    return Reply(status=302, headers={"Location": location})


@pytest.fixture
def forbidden():
    try:
        server = Loopback("127.0.0.2")
    except OSError:
        pytest.skip("This system has one loopback address")
    with server:
        server.script("/", "secret")
        yield server


@pytest.mark.parametrize(
    "address",
    [
        *["127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0"],
        *["224.0.0.1", "::1", "::", "fe80::1", "fd00::1", "fec0::1", "::ffff:10.1.2.3", "::10.1.2.3"],
        *["64:ff9b::10.1.2.3", "2002:a01:203::"],
    ],
)
def test_which_addresses_are_not_public(address):
    assert not is_allowed(address)


def test_public_and_listed_addresses_are_allowed():
    assert all(map(is_allowed, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"]))
    assert is_allowed("10.1.2.3", [ip_network("10.1.0.0/16")])
    assert not is_allowed("10.2.2.3", [ip_network("10.1.0.0/16")])


@pytest.mark.parametrize(
    "link",
    [
        "file:///notes.txt",
        "ftp://news.example/a",
        "/a",
        "http://me:pw@news.example/",
        "http://[::zz]/",
        "http://a:99999/",
    ],
)
def test_only_plain_web_addresses_are_links(link):
    with pytest.raises(TocsinError, match="It is not"):
        web_address(link)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
def test_the_address_is_judged_however_it_is_written(server, host):
    with pytest.raises(TocsinError, match="not a public address"):
        get(f"http://{host}:{server.server_port}/story", allowed=())
    assert server.requests == []


@pytest.mark.parametrize("path", ["/story", "/robots.txt"])
def test_no_redirect_leads_to_a_forbidden_address(server, forbidden, path):
    server.script(path, redirect(f"{forbidden.url}/story"))
    with pytest.raises(TocsinError, match="not a public address"):
        get(f"{server.url}/story")
    assert forbidden.requests == []


def test_redirects_are_followed_a_few_times_and_robots_txt_holds_for_each(server):
    server.script("/robots.txt", "User-agent: Tocsin\nDisallow: /private\n")
    server.script("/story", "text")
    for path, location in {"/moved": "/story", "/hidden": "/private", "/loop": "/loop"}.items():
        server.script(path, redirect(location))
    assert get(f"{server.url}/moved") == b"text"
    with pytest.raises(TocsinError, match="forbids"):
        get(f"{server.url}/hidden")
    with pytest.raises(TocsinError, match="redirects more than"):
        get(f"{server.url}/loop")


def test_nothing_is_fetched_while_robots_txt_is_down(server):
    server.script("/robots.txt", Reply(status=503))
    with pytest.raises(TocsinError, match="503"):
        get(f"{server.url}/story")
    assert [request.path for request in server.requests] == ["/robots.txt"]


def test_a_page_is_bounded_in_size_and_time(server):
    server.script("/large", b"x" * 2000)
    server.script("/slow", Reply(b"x" * 100, seconds_per_byte=0.05))
    with pytest.raises(TocsinError, match="article_megabytes"):
        get(f"{server.url}/large", article_megabytes=0.001)
    with pytest.raises(TocsinError, match="article_seconds"):
        get(f"{server.url}/slow", article_seconds=0.3)


def test_headers_that_trickle_in_time_out_too():
    def trickle(listener):
        with listener.accept()[0] as connection, suppress(ConnectionError):
            for byte in b"HTTP/1.1 200 OK\r\nX: " + b"x" * 100:
                connection.send(bytes([byte]))
                time.sleep(0.05)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, args=(listener,), daemon=True).start()
        with pytest.raises(TocsinError, match="timed out"):
            get(f"http://127.0.0.1:{listener.getsockname()[1]}/story", article_seconds=0.3)
