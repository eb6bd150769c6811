"""What the model calls and the Hub's calls share."""

from contextlib import suppress
from ipaddress import ip_address


def is_loopback(host: str) -> bool:
    """Whether a host is this machine, which no proxy can reach for us."""
    with suppress(ValueError):
        # Servers print 0.0.0.0 as their address, and it reaches this machine.
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host.rstrip(".").rpartition(".")[2] == "localhost"
