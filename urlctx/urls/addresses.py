"""Judges IP addresses.

`ipaddress.is_global` will not do: it passes multicast and private addresses carried inside IPv6 ones, and
its answers differ between Python versions. The ranges follow IANA's special-purpose registries.
"""

from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from urlctx.document import Reason
from urlctx.errors import refusal
from urlctx.options import Policy

Networks = tuple[IPv4Network | IPv6Network, ...]


def _networks(*ranges: str) -> Networks:
    return tuple(map(ip_network, ranges))


_LOCAL = _networks("127.0.0.0/8", "0.0.0.0/32", "::1/128", "::/128")
_RESERVED = _networks(
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",  # carrier-grade NAT
    "168.63.129.16/32",  # Azure's platform services, although in public space
    "169.254.0.0/16",  # link-local, with the cloud metadata services
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.0.2.0/24",
    "192.88.99.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",  # benchmarking; fake-IP proxies resolve every site into it
    "198.51.100.0/24",
    "203.0.113.0/24",
    "224.0.0.0/3",  # multicast, reserved and broadcast
    "2001::/23",  # protocol assignments, Teredo among them
    "2001:db8::/32",
    "3fff::/20",
)
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")


def check_address(address: str, policy: Policy, host: str = "") -> None:
    """Raise `ReadError` unless the address is public or inside `policy.allow_networks`."""
    if reason := _refused_as(address, policy):
        kind = "this machine" if reason == Reason.LOCAL_ADDRESS else "a private or reserved address"
        # Only the range is named: messages reach models and remote clients, and internal DNS is not for them.
        ip = ip_address(address.partition("%")[0])
        inside = next((f" (in {network})" for network in _LOCAL + _RESERVED if ip in network), "")
        subject = f"{host} resolves to" if host and host != address else f"{address} is"
        advice = "to read it, add its range to allow_networks (--allow-network)"
        raise refusal(reason, f"{subject} {kind}{inside}; {advice}")


def opens_loopback(policy: Policy) -> bool:
    return any(opened.overlaps(local) for opened in _opened(policy) for local in _LOCAL)


@lru_cache(maxsize=4096)
def _refused_as(address: str, policy: Policy) -> Reason | None:
    ip = ip_address(address.partition("%")[0])
    if isinstance(ip, IPv6Address):
        ip = ip.ipv4_mapped or ip
    if any(ip in network for network in _opened(policy)):
        return None
    if any(ip in network for network in _LOCAL):
        return Reason.LOCAL_ADDRESS
    return None if _is_public(ip) else Reason.PRIVATE_ADDRESS


def _is_public(ip: IPv4Address | IPv6Address) -> bool:
    if isinstance(ip, IPv6Address):
        carried = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.sixtofour
        if carried is not None:
            return _is_public(carried)
        if ip not in _GLOBAL_UNICAST:
            return False
    return not any(ip in network for network in _LOCAL + _RESERVED)


@lru_cache(maxsize=64)
def _opened(policy: Policy) -> Networks:
    return _networks(*policy.allow_networks)
