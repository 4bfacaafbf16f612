"""Decides whether a URL may be read, as far as its text can tell."""

from urlctx.document import Reason
from urlctx.errors import ReadError, refusal
from urlctx.options import Policy
from urlctx.urls.addresses import check_address, opens_loopback
from urlctx.urls.hosts import domain_allowed, listed_reason
from urlctx.urls.parse import Url, parse_url

_EXPLANATIONS = {
    Reason.LOCAL_ADDRESS: "is this machine; to read it, add 127.0.0.0/8 to allow_networks (--allow-network)",
    Reason.PRIVATE_ADDRESS: "is private; to read it, add its range to allow_networks (--allow-network)",
    Reason.TUNNEL: "is a tunnel into a private machine",
    Reason.WORKSPACE: "is Google Workspace; export the file and publish it elsewhere",
    Reason.YOUTUBE: "is YouTube, and video is not read",
}


def check_url(url: str, policy: Policy | None = None) -> str:
    """Return the canonical form of `url`, or raise `ReadError` with the reason it may not be read.

    No name is resolved here. An engine also judges each address as it dials it.
    """
    try:
        parsed = parse_url(url)
        check_host(parsed, policy or Policy())
    except ReadError as error:
        raise error.but(url=url) from None
    return parsed.href + parsed.route


def check_host(url: Url, policy: Policy) -> None:
    if url.is_ip:
        check_address(url.host, policy)
    elif (reason := listed_reason(url.host)) and not _left_to_the_guard(reason, policy):
        raise refusal(reason, f"{url.host} {_EXPLANATIONS[reason]}")
    check_domain(url, policy)


def check_domain(url: Url, policy: Policy) -> None:
    if not domain_allowed(f"[{url.host}]" if ":" in url.host else url.host, policy):
        raise refusal(Reason.DOMAIN_DENIED, f"{url.host} is ruled out by the allowed and denied domains")


def _left_to_the_guard(reason: Reason, policy: Policy) -> bool:
    """A private name may resolve into `allow_networks`, which only dialling can show."""
    if reason == Reason.LOCAL_ADDRESS:
        return opens_loopback(policy)
    return reason == Reason.PRIVATE_ADDRESS and bool(policy.allow_networks)
