"""The guard that keeps a model's links away from this machine and its network."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

NAT64 = ip_network("64:ff9b::/96")
# Ranges that some versions of Python call global: protocol assignments, and Azure's host agent.
NOT_PUBLIC = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))


def public_addresses(host: str) -> list[str]:
    """Look a host up once. Connect to these addresses and not to the name, whose answer can change."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise ValueError(f"The site {host} could not be found. Check the link, or search for it.") from None
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not all(map(is_public, addresses)):
        raise ValueError(f"{host} is not a public address. Only pages on the public web can be fetched.")
    return addresses


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        # An IPv6 address can contain an IPv4 address, to which it really leads.
        inner = IPv4Address(address.packed[-4:]) if address in NAT64 else address.ipv4_mapped
        inner = inner or address.sixtofour
        if inner:
            return is_public(str(inner))
        if address.is_site_local:
            return False
    special = address.is_multicast or address.is_reserved or any(address in each for each in NOT_PUBLIC)
    return address.is_global and not special
