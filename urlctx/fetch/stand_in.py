"""The switch behind `urlctx.testing.offline`, which reaches engines that a test did not build itself."""

import msgspec

from urlctx.fetch.transport import Transport


class StandIn(msgspec.Struct, frozen=True):
    """`transport` replaces the network. `key_prefix` keeps its pages apart from others in memory caches."""

    transport: Transport
    key_prefix: str


active: StandIn | None = None


def key_prefix() -> str:
    return active.key_prefix if active else ""
