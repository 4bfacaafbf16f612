"""Importing this fails every connection and DNS look-up that is not for loopback, before it leaves."""

import ipaddress
import socket
import sys

attempts = []


def _require_loopback(host):
    name = host.decode() if isinstance(host, bytes) else host
    if name in (None, "", "localhost"):
        return
    try:
        if ipaddress.ip_address(name).is_loopback:
            return
    except ValueError:
        pass
    attempts.append(name)
    raise OSError(f"tests dial loopback only, not {name}")


def _audit(event, args):
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        sock, address = args
        if address and sock.family in (socket.AF_INET, socket.AF_INET6):
            _require_loopback(address[0])
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        _require_loopback(args[0])


sys.addaudithook(_audit)
