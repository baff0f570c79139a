"""Keeping addresses that the user did not choose away from private hosts."""

import ipaddress
import socket
from typing import Any

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class PrivateAddressError(Exception):
    """Not an `OSError`, which aiohttp would answer by trying the host's next address."""


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        # These forms carry an IPv4 address, which is the one that is reached.
        translated = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    site_local = isinstance(ip, ipaddress.IPv6Address) and ip.is_site_local
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or site_local)


def require_public(address: str) -> None:
    """`address` is numeric, in any spelling that the system accepts."""
    for *_, place in socket.getaddrinfo(address, None, flags=socket.AI_NUMERICHOST):
        if not is_public(str(place[0])):
            raise PrivateAddressError


def public_socket(target: tuple[Any, ...]) -> socket.socket:
    """Checks the very address being dialled, so a name cannot resolve differently afterwards."""
    family, kind, protocol, _, place = target
    require_public(place[0])
    return socket.socket(family, kind, protocol)
