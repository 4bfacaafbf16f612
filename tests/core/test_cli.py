"""The commands, run as real processes."""

import asyncio
import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from aiohttp import web

from tests.support.helpers import FIXTURES, TEXT, wait_until
from urlctx.cli.url_list import urls_in_list
from urlctx.text_files import lines_of

COMMAND = [sys.executable, "-m", "urlctx"]
LOCAL = ("--allow-network", "127.0.0.1/32")
GUIDE = "https://docs.example/guide"


def urlctx(*arguments, code=0, stdin=None, **environment):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | environment,
    )
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr
    return done


def rows_of(text):
    return [json.loads(line) for line in text.split("\n") if line]


def test_read_prints_content_and_one_status_line_for_each_url():
    done = urlctx("read", GUIDE, "http://10.0.0.1/", "--fixtures", FIXTURES, code=1)
    assert "# Tidepool guide\n\nTidepool is a job queue" in done.stdout
    good, bad = done.stderr.splitlines()
    assert all(part in good for part in ("ok", GUIDE, " tokens", " ms"))
    assert bad.startswith("private_address")
    assert not Path(os.environ["XDG_CACHE_HOME"]).exists()


def test_read_as_json_in_any_locale():
    urls = ["https://kitchen.example/ja/oyakodon", "https://docs.example/chart.png", "x"]
    done = urlctx("read", *urls, "--json", "--fixtures", FIXTURES, code=1, PYTHONIOENCODING="ascii")
    page, image, failure = rows_of(done.stdout)
    assert (page["title"], page["metadata"]["language"]) == ("親子丼の作り方", "ja")
    assert image["images"][0]["data"].startswith("iVBOR")
    assert (failure["status"], failure["reason"]) == ("error", "invalid_url")


def test_explain_shows_the_verdict_on_each_block():
    lines = urlctx("read", GUIDE, "--explain", "--fixtures", FIXTURES).stdout.splitlines()
    assert any(line.startswith("keep") and "Tidepool is a job queue" in line for line in lines)


@pytest.mark.parametrize("command", [["read"], ["read", "--json"], ["ask"], ["ask", "--json"]])
def test_control_sequences_never_reach_the_terminal(site, command):
    url = site.add("/", "Safe words " * 30 + "\x1b]0;owned\x07 and \x9b2J and\rover.", TEXT)
    done = urlctx(*command, url, *LOCAL)
    assert "Safe words" in done.stdout
    assert not set("\x1b\x07\x9b") & set(done.stdout + done.stderr)


def test_ask_prints_a_cited_answer_and_its_sources():
    report = "https://docs.example/report.pdf"
    done = urlctx("ask", f"How many boats run on batteries? {report}", "--fixtures", FIXTURES)
    assert "per crossing. [1, p. 2]" in done.stdout
    assert done.stdout.endswith(f"[1] Harbour Ferry Annual Report {report}\n")
    wire = json.loads(
        urlctx("ask", report, "http://10.0.0.1/", "--json", "--fixtures", FIXTURES, code=1).stdout
    )
    assert [item["status"] for item in wire["steps"][1]["result"]] == ["success", "error"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["read", GUIDE, "--allow-network", "nonsense"], "10.0.0.0/8"),
        (["read", "https://a.example/", "--fixtures", FIXTURES], "no fixture"),
        (["ask", " ".join(f"https://a.example/{number}" for number in range(21))], "more than 20"),
        (["ask", "no link here"], "no URL"),
        (["ask", GUIDE, "--model", "nonsense", "--fixtures", FIXTURES], "nonsense"),
        (["cache", "--cache", "memory"], "outlasts"),
    ],
)
def test_mistakes_get_a_message(arguments, message):
    assert message in urlctx(*arguments, code=2).stderr


def test_help_lists_every_command():
    assert all(f"  {name} " in urlctx("--help").stdout for name in ("read", "mcp"))


def test_the_user_cache_is_shared_between_runs_and_can_be_inspected(site):
    first, second = site.add("/a", "<title>First</title><p>One sentence.</p>"), site.add("/b", "b", TEXT)
    urlctx("read", first, second, *LOCAL)
    assert "cache)" in urlctx("read", first, *LOCAL).stderr
    assert "2 documents, 2 fresh" in urlctx("cache").stdout
    urlctx("cache", "clear", second)
    assert urlctx("cache", "list").stdout.split("\t")[3:] == [first, "First\n"]
    urlctx("cache", "clear")
    assert "0 documents" in urlctx("cache", "show").stdout


def test_record_writes_stable_readable_files_that_replay(site, tmp_path):
    headers = {"Set-Cookie": "session=secret", "Content-Encoding": "gzip"}
    site.add("/東京", gzip.compress(b"<p>A recorded page.</p>"), headers=headers)
    url, folder = site.redirect("/start", "/東京", headers={"Set-Cookie": "a=secret"}), tmp_path / "recorded"
    recordings = []
    for _ in range(2):
        urlctx("record", url, "--into", folder, *LOCAL)
        recordings.append({file: file.read_text() for file in folder.glob("*/*")})
    assert recordings[0] == recordings[1]
    assert "<p>A recorded page.</p>" in recordings[0].values()
    assert "secret" not in str(recordings[0].values())
    assert urlctx("read", url, "--fixtures", folder, *LOCAL).stdout == "A recorded page.\n"
    assert len(site.requests) == 4
    assert not Path(os.environ["XDG_CACHE_HOME"]).exists()


def test_batch_obeys_robots_sums_up_and_warms_the_cache(site):
    site.add("/robots.txt", "User-agent: *\nDisallow: /closed", TEXT)
    urls = [site.add("/a", "a", TEXT), site.url("/a"), site.url("/closed"), site.url("/missing"), "a.example"]
    done = urlctx("batch", "-", *LOCAL, stdin="\n".join(urls), code=1)
    assert sorted(row.get("reason", "") for row in rows_of(done.stdout)) == [
        "",
        "http_status",
        "invalid_url",
        "robots",
    ]
    assert "4 of 4 URLs" in done.stderr
    assert "1  robots" in done.stderr
    assert "cache)" in urlctx("read", urls[0], *LOCAL).stderr


def test_a_killed_batch_resumes_without_losing_or_repeating_a_row(site, tmp_path):
    async def stall_the_first_run(request):
        await asyncio.sleep(60 if stalling and int(request.query_string) >= 30 else 0)
        return web.Response(text=request.query_string)

    stalling, listing, output = True, tmp_path / "urls.txt", tmp_path / "out.jsonl"
    urls = [f"{site.route('/', stall_the_first_run)}?{number}" for number in range(60)]
    listing.write_text("\n".join(urls))
    arguments = ["batch", listing, "-o", output, "--cache", "off", *LOCAL]
    with subprocess.Popen([*COMMAND, *arguments]) as first:
        try:
            wait_until(lambda: output.exists() and output.read_text().count("\n") == 30)
            assert "another batch" in urlctx(*arguments, code=2).stderr
        finally:
            first.kill()
    output.write_bytes(output.read_bytes()[:-20])
    stalling = False
    assert "resuming after 29 of 60" in urlctx(*arguments).stderr
    assert sorted(row["url"] for row in rows_of(output.read_text())) == sorted(urls)


def test_batch_leaves_a_file_that_is_not_its_own_untouched(tmp_path):
    listing = tmp_path / "urls.txt"
    listing.write_text(GUIDE)
    assert "no row of a batch" in urlctx("batch", listing, "-o", listing, code=2).stderr
    assert listing.read_text() == GUIDE


@pytest.mark.parametrize(
    ("layout", "encoding"),
    [
        ("{}\n{}", "utf-8"),
        ("# comment\r\n\r\n  {}  # why\r\n{}\r\n", "utf-8-sig"),
        ("My links\r{}\r\r{}", "utf-16"),
        ('Name;URL\n;\nIssue # 3;"{}"\n#1 seller;{}\n', "utf-8"),
        ('#,url,title\n1,"{}","two\nlines"\n2,{},Home\n', "utf-8"),
        ("Reading list, January\n{}\n{} Home page", "utf-8"),
        ('Exported links\nurl,note\n"{}",first\n{},second\n', "utf-8"),
        ("1\t{}\n- [two]({})", "utf-8"),
        ("{} {}", "utf-8"),
    ],
)
def test_url_lists_as_people_save_them(tmp_path, layout, encoding):
    urls = ["https://a.example/x,y#z", "https://b.example/東京"]
    (tmp_path / "list").write_text(layout.format(*urls), encoding, newline="")
    assert list(urls_in_list(lines_of(tmp_path / "list"))) == urls
