"""urlctx as a guest in other people's programs."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import urlctx
from tests.support.helpers import FIXTURES, TEXT, run_script
from tests.support.site import LOOPBACK
from urlctx.testing import ScriptedModel

START = """
        import asyncio, os, sys, threading, urlctx
        url, policy = sys.argv[1], urlctx.Policy(allow_networks=["127.0.0.1"])
"""


@pytest.fixture
def pdf(site):
    return site.add("/report.pdf", (FIXTURES / "docs.example/report.pdf").read_bytes(), "application/pdf")


def test_the_public_names_are_pinned_and_documented():
    assert sorted(urlctx.__all__) == [
        *("AsyncClient", "Citation", "Client", "ConfigError", "Context", "Document", "Engine", "Extraction"),
        *(
            "Extractor",
            "Failure",
            "Image",
            "Limits",
            "Metadata",
            "Model",
            "ModelError",
            "Moderator",
            "Payload",
        ),
        *(
            "Policy",
            "ReadError",
            "Reason",
            "Renderer",
            "Stats",
            "Store",
            "Timings",
            "TooManyUrls",
            "Transport",
        ),
        *("UrlctxError", "__version__", "check_url", "estimate_tokens", "extract", "find_urls", "read"),
    ]
    assert all(getattr(urlctx, name).__doc__ for name in urlctx.__all__)


def test_importing_loads_and_starts_nothing(tmp_path):
    program = """
        import logging, sys, threading, urlctx
        assert not {"asyncio", "msgspec"} & set(sys.modules)
        urlctx.Client()
        print({"aiohttp", "numpy"} & set(sys.modules), threading.active_count(), logging.root.handlers)
    """
    assert run_script(tmp_path, program) == "set() 1 []\n"


def test_the_one_liner_needs_no_guard_and_no_close(tmp_path, pdf):
    program = """
        print("started")
        print([urlctx.read(url, policy=policy).source for _ in range(2)])
    """
    assert run_script(tmp_path, START + program, pdf) == "started\n['live', 'cache']\n"


def test_nothing_is_left_after_close(tmp_path, pdf):
    program = """
        with urlctx.Client(policy=policy, cache=f"sqlite:{sys.argv[2]}/cache.db") as client:
            client.interactions.create(input=url, tools=[{"type": "url_context"}])
        try:
            os.wait()
        except ChildProcessError:
            print(threading.active_count())
    """
    assert run_script(tmp_path, START + program, pdf, tmp_path) == "1\n"


@pytest.mark.skipif(sys.platform != "linux", reason="forking a threaded process is safe only on Linux")
def test_a_used_client_works_on_both_sides_of_a_fork(tmp_path, pdf):
    program = """
        import gc, warnings
        warnings.filterwarnings("ignore", ".*multi-threaded")
        client = urlctx.Client(policy=policy, cache=f"sqlite:{sys.argv[2]}/cache.db")
        client.read(url)
        if os.fork() == 0:
            print(client.read(url + "?child").source, flush=True)
            client.close()
            gc.collect()
            sys.exit()
        os.wait()
        print(*(client.read(url + end).source for end in ("?child", "?parent")), client.stats.workers_started)
    """
    assert run_script(tmp_path, START + program, pdf, tmp_path) == "live\ncache live 1\n"


def test_an_engine_runs_on_uvloop_and_then_on_another_loop(tmp_path, pdf):
    pytest.importorskip("uvloop")
    program = """
        import uvloop
        engine = urlctx.Engine(policy=policy)
        async def again():
            async with engine:
                return await engine.read(url + "?again")
        print(uvloop.run(engine.read(url)).metadata.page_count, asyncio.run(again()).metadata.page_count)
    """
    assert run_script(tmp_path, START + program, pdf) == "2 2\n"


def test_spans_are_made_for_a_host_that_traces(tmp_path, site):
    program = """
        from opentelemetry import trace
        from opentelemetry.sdk.trace import TracerProvider, export
        from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
        provider, spans = TracerProvider(), InMemorySpanExporter()
        provider.add_span_processor(export.SimpleSpanProcessor(spans))
        urlctx.read(url, policy=policy)
        trace.set_tracer_provider(provider)
        with trace.get_tracer("host").start_as_current_span("request"):
            urlctx.read(url + "?token=secret", policy=policy)
        *stages, read, request = spans.get_finished_spans()
        assert read.parent == request.context and all(stage.parent == read.context for stage in stages)
        print(sorted({stage.name for stage in stages}), read.attributes["url.full"][-10:])
    """
    printed = run_script(tmp_path, START + program, site.add("/", "hi", TEXT))
    assert printed == "['urlctx.cache', 'urlctx.extract', 'urlctx.fetch', 'urlctx.moderate'] /?REDACTED\n"


async def test_the_blocking_client_works_inside_a_running_loop(site):
    with urlctx.Client(policy=LOOPBACK) as client:
        assert client.context(site.add("/", "hello", TEXT)).documents[0].text == "hello"
    with pytest.raises(urlctx.ConfigError, match="closed"):
        client.read(site.url())


def test_threads_share_a_client(site):
    urls = [site.add(f"/{number}", str(number), TEXT) for number in range(64)]
    with urlctx.Client(policy=LOOPBACK) as client, ThreadPoolExecutor(16) as threads:
        assert [document.text for document in threads.map(client.read, urls)] == list(map(str, range(64)))


def test_a_blocking_stream_outlives_the_expression_that_made_its_client(site):
    before = threading.active_count()
    events = urlctx.Client(policy=LOOPBACK).interactions.create(
        model=ScriptedModel("One two."), input="Hi", stream=True
    )
    assert list(events)[-1].event_type == "interaction.completed"
    assert threading.active_count() <= before
