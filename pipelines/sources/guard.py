"""Connections for links that strangers wrote, which must not reach the operator's own network."""

import ipaddress
import socket
import time
from collections.abc import Collection
from ipaddress import IPv4Address, IPv4Network, IPv6Network
from typing import Any

import httpcore
import httpx

from models.errors import TocsinError

Networks = Collection[IPv4Network | IPv6Network]
# These IPv6 addresses reach the IPv4 address in their last four bytes.
_WRAPPERS = [IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96")]


def is_allowed(address: str, private_networks: Networks = ()) -> bool:
    ip = ipaddress.ip_address(address)
    if any(ip in wrapper for wrapper in _WRAPPERS):
        ip = IPv4Address(ip.packed[-4:])
    is_internal = getattr(ip, "is_site_local", False) or getattr(ip, "sixtofour", None) is not None
    is_public = ip.is_global and not (ip.is_multicast or ip.is_reserved or is_internal)
    return is_public or any(ip in network for network in private_networks)


class GuardedTransport(httpx.HTTPTransport):
    """Uses no proxy, which would hide the address, and a new connection for each request."""

    def __init__(self, private_networks: Networks) -> None:
        self._pool = httpcore.ConnectionPool(
            httpx.create_ssl_context(),
            max_keepalive_connections=0,
            network_backend=_Backend(private_networks),
        )


class _Backend(httpcore.SyncBackend):
    def __init__(self, private_networks: Networks) -> None:
        self.private_networks = private_networks

    def connect_tcp(
        self, host: str, port: int, timeout: float | None = None, *_: Any, **__: Any
    ) -> httpcore.NetworkStream:
        """Connect to the very address that was checked: asked again, a name server may give another."""
        deadline = time.monotonic() + (timeout or 0)
        try:
            found = [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        except (OSError, ValueError, OverflowError) as error:
            raise httpcore.ConnectError(str(error)) from error
        if not all(is_allowed(address, self.private_networks) for address in found):
            raise TocsinError(f"{host} is not a public address, nor in http.private_networks.")
        for address in found[:-1]:
            try:
                return _Timed(super().connect_tcp(address, port, _left(deadline) / 2), deadline)
            except httpcore.ConnectError, httpcore.ConnectTimeout:
                continue
        return _Timed(super().connect_tcp(found[-1], port, _left(deadline)), deadline)


def _left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise httpcore.ReadTimeout("too slow")
    return seconds


class _Timed(httpcore.NetworkStream):
    """One deadline for the whole exchange, so that not even the headers can trickle in for ever."""

    def __init__(self, stream: httpcore.NetworkStream, deadline: float) -> None:
        self.stream, self.deadline = stream, deadline

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self.stream.read(max_bytes, _left(self.deadline))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self.stream.write(buffer, _left(self.deadline))

    def start_tls(
        self, ssl_context: Any, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        return _Timed(
            self.stream.start_tls(ssl_context, server_hostname, _left(self.deadline)), self.deadline
        )

    def close(self) -> None:
        self.stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self.stream.get_extra_info(info)
