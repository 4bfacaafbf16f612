"""Pages and fixtures shared by the tests of models, interactions and the server."""

import base64
import io
from types import SimpleNamespace

import pytest
from PIL import Image

from tests.support.site import LOOPBACK
from urlctx import Engine
from urlctx.interactions import Interactions

URL_CONTEXT = {"type": "url_context"}
SEARCH = {"type": "google_search"}
WEATHER = {
    "type": "function",
    "name": "get_weather",
    "description": "The weather in a city.",
    "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
}

ROAST = "Roast the whole chicken in the oven for 75 minutes at 220 degrees."
GRILL = "Grill the flattened bird over charcoal for 45 minutes with the lid closed."
KIMCHI = "김치찌개는 묵은 김치와 돼지고기를 넣고 30분 동안 끓입니다."


def article(title, *paragraphs):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return f"<!doctype html><title>{title}</title><main><article><h1>{title}</h1>{body}</article></main>"


def png(colour="red"):
    picture = io.BytesIO()
    Image.new("RGB", (64, 48), colour).save(picture, "PNG")
    return picture.getvalue()


def image_block(colour="blue"):
    return {"type": "image", "mime_type": "image/png", "data": base64.b64encode(png(colour)).decode()}


def step_types(interaction):
    return [step.type for step in interaction.steps]


def statuses(interaction):
    step = next(step for step in interaction.steps if step.type == "url_context_result")
    return {item.url: item.status for item in step.result}


@pytest.fixture
def pages(site):
    return SimpleNamespace(
        roast=site.add(
            "/roast", article("Roast chicken", ROAST, "Rest it under foil before carving the legs.")
        ),
        grill=site.add(
            "/grill", article("Grilled bird", GRILL, "Brush on smoked paprika butter at the end.")
        ),
        korean=site.add(
            "/kimchi", article("김치찌개", KIMCHI, "두부와 대파는 마지막에 올려서 마무리합니다.")
        ),
        chart=site.add("/chart.png", png(), "image/png"),
        missing=site.url("/missing"),
    )


@pytest.fixture
async def engine():
    async with Engine(policy=LOOPBACK) as engine:
        yield engine


@pytest.fixture
async def interactions(engine):
    service = Interactions(engine)
    yield service
    await service.aclose()
