"""An interaction and its steps, named as in Google's SDKs and encoded as on Gemini's wire."""

from typing import Any, Literal

import msgspec

Status = Literal["in_progress", "requires_action", "completed", "incomplete", "failed"]


class Wire(msgspec.Struct, omit_defaults=True):
    """A value that is sent as JSON."""

    def to_dict(self) -> dict[str, Any]:
        """The value as it goes over the wire."""
        wire: dict[str, Any] = msgspec.to_builtins(self)
        return wire


class Typed(Wire, tag_field="type"):
    """One of several kinds of value, told apart by `type`."""

    @property
    def type(self) -> str:
        """The kind's name on the wire."""
        return str(self.__struct_config__.tag)


class UrlCitation(Typed, tag="url_citation"):
    """A span of the answer and its source.

    `start_index` and `end_index` count UTF-8 bytes, as Gemini's do. The rest is extra: `start_char` and
    `end_char` count code points, `cited_text` is that span of the answer, `quote` is the source's own
    wording and `page` its PDF page.
    """

    url: str
    title: str
    start_index: int
    end_index: int
    start_char: int
    end_char: int
    cited_text: str
    quote: str
    page: int | None = None


class TextContent(Typed, tag="text"):
    """The answer's text, with its citations."""

    text: str
    annotations: list[UrlCitation] = []


class UrlArguments(Wire):
    """The URLs to read. `omitted_urls` are earlier turns' URLs that the URL limit left no room for."""

    urls: list[str]
    omitted_urls: list[str] = []


class UrlResult(Wire):
    """How one URL fared. All but `url` and `status` is extra: three fields for a page, four for a failure."""

    url: str
    status: Literal["success", "error", "paywall", "unsafe"]
    final_url: str | None = None
    title: str | None = None
    tokens: int | None = None
    reason: str | None = None
    message: str | None = None
    http_status: int | None = None
    retryable: bool | None = None


class SearchArguments(Wire):
    """What was searched for."""

    queries: list[str]


class SearchResult(Wire):
    """The pages that a search found: as HTML links, which is Gemini's field, and as `urls`."""

    search_suggestions: str
    urls: list[str]


class UrlContextCall(Typed, tag="url_context_call"):
    """The step that starts reading."""

    id: str
    arguments: UrlArguments


class UrlContextResult(Typed, tag="url_context_result"):
    """The outcome of reading, in the order of the call's URLs."""

    call_id: str
    result: list[UrlResult]


class GoogleSearchCall(Typed, tag="google_search_call"):
    """The step that starts a search, whichever backend does it."""

    id: str
    arguments: SearchArguments


class GoogleSearchResult(Typed, tag="google_search_result"):
    """The outcome of a search."""

    call_id: str
    result: list[SearchResult]


class ModelOutput(Typed, tag="model_output"):
    """The model's answer."""

    content: list[TextContent]


class FunctionCallStep(Typed, tag="function_call"):
    """A function for the caller to run; its `function_result` names this `id` as `call_id`."""

    id: str
    name: str
    arguments: dict[str, Any]


Step = (
    UrlContextCall | UrlContextResult | GoogleSearchCall | GoogleSearchResult | ModelOutput | FunctionCallStep
)


class ModalityTokens(Wire):
    """Tokens of one modality, as the SDKs name them."""

    modality: str
    tokens: int


class ModalityDetail(Wire):
    """Tokens of one modality, as Google's URL context guide names them."""

    modality: str
    token_count: int


class Usage(Wire):
    """Token counts, under the SDKs' names and then the guide's. Fetched content is tool use, not input.

    `estimated` is true when the model reported no counts of its own.
    """

    total_input_tokens: int
    total_tool_use_tokens: int
    total_output_tokens: int
    total_thought_tokens: int
    total_cached_tokens: int
    total_tokens: int
    input_tokens_by_modality: list[ModalityTokens]
    tool_use_tokens_by_modality: list[ModalityTokens]
    output_tokens_by_modality: list[ModalityTokens]

    input_tokens: int
    tool_use_input_tokens: int
    output_tokens: int
    thoughts_tokens: int
    input_tokens_details: list[ModalityDetail]
    tool_use_input_tokens_details: list[ModalityDetail]

    estimated: bool


class Interaction(Wire):
    """One turn: what was read, what the model said and what it cost. `model` is the one that answered."""

    id: str
    object: Literal["interaction"]
    model: str
    status: Status
    created: str
    updated: str
    steps: list[Step] = []
    usage: Usage | None = None
    previous_interaction_id: str | None = None
    labels: dict[str, str] | None = None
    input: Any = None

    @property
    def output_text(self) -> str:
        """The answer; empty when the model only called functions."""
        return "".join(block.text for block in self._answer())

    @property
    def citations(self) -> list[UrlCitation]:
        """The answer's annotations, with offsets into `output_text`."""
        return [citation for block in self._answer() for citation in block.annotations]

    def _answer(self) -> list[TextContent]:
        return [block for step in self.steps if isinstance(step, ModelOutput) for block in step.content]
