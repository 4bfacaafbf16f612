"""A real language model, through OpenAI's and Anthropic's protocols.

Start a loopback server that speaks both, such as llama.cpp's, then:

    URLCTX_TEST_LLM_URL=http://127.0.0.1:8081 pytest -m opt_in tests/models/test_real_model.py

URLCTX_TEST_LLM_MODEL names the model, for a server that has several.
"""

import json
import os

import pytest
from google import genai

from tests.interactions.pages import URL_CONTEXT, article
from tests.models.providers import environment
from tests.server.running import URLCTX, run, serve_command

pytestmark = pytest.mark.opt_in

# No model can know this without reading the page.
FACT = "The lighthouse on Gull Island is painted purple."
STEADY = {"temperature": 0, "max_output_tokens": 60}


@pytest.fixture(autouse=True)
def variables(monkeypatch):
    variables = environment(os.environ["URLCTX_TEST_LLM_URL"])
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return variables


@pytest.fixture(params=["openai", "openai-responses", "anthropic"])
def model(request):
    return f"{request.param}:{os.getenv('URLCTX_TEST_LLM_MODEL', 'local')}"


@pytest.fixture
def page(site):
    return site.add("/island", article("Gull Island", FACT, "A ferry sails there twice a day."))


def question(page):
    return f"{page}\nWhat color is the lighthouse on Gull Island painted?"


@pytest.mark.parametrize("stream", [False, True])
async def test_from_the_library(interactions, model, page, stream):
    it = await interactions.create(
        model=model, input=question(page), tools=[URL_CONTEXT], generation_config=STEADY, stream=stream
    )
    if stream:
        it = [event async for event in it][-1].interaction
    assert "purple" in it.output_text
    assert (page, FACT) in [(citation.url, citation.quote) for citation in it.citations]
    assert not it.usage.estimated
    assert it.status == ("completed" if it.usage.output_tokens < 60 else "incomplete")


async def test_from_ask(model, page, variables):
    status, out, err = await run(
        URLCTX,
        "ask",
        question(page),
        "--model",
        model,
        "--allow-network",
        "127.0.0.1/32",
        "--json",
        **variables,
    )
    assert status == 0, err
    reply = json.loads(out)
    # The command leaves the temperature to the provider, so the wording is not fixed.
    assert (reply["model"], reply["steps"][-1]["type"], reply["usage"]["estimated"]) == (
        model,
        "model_output",
        False,
    )


async def test_from_the_server(model, page, variables):
    async with (
        serve_command("--model", model, "--allow-network", "127.0.0.1/32", **variables) as (_, url),
        genai.Client(api_key="any", http_options={"base_url": url}).aio as client,
    ):
        it = await client.interactions.create(
            model="gemini-3-flash-preview",
            input=question(page),
            tools=[URL_CONTEXT],
            generation_config=STEADY,
        )
    assert (it.model, "purple" in it.output_text) == (model, True)
    assert it.steps[-1].content[0].annotations[0].url == page
