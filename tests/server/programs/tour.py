"""Streaming, search, a function call and byte offsets with Google's Python SDK. Prints what it saw."""

import json
import sys

from google import genai

client = genai.Client()
create = client.interactions.create
model, page, seen = "gemini-3-flash-preview", sys.argv[1], {}

text = ""
for event in create(model=model, input=f"{page} 요약해 줘", tools=[{"type": "url_context"}], stream=True):
    delta = event.delta if event.event_type == "step.delta" else None
    if delta and delta.type == "text":
        text += delta.text
    elif delta and delta.type == "url_context_result":
        seen["statuses"] = [dict(item)["status"] for item in delta.result]
    elif delta and delta.type == "text_annotation_delta":
        seen["cited"] = [
            text.encode()[note.start_index : note.end_index].decode() for note in delta.annotations
        ]
    elif event.event_type == "interaction.completed":
        seen["fetched_tokens"] = event.interaction.usage.total_tool_use_tokens > 0

found = create(model=model, input="roast chicken", tools=[{"type": "google_search"}])
seen["queries"] = found.steps[0].arguments.queries
seen["found"] = [note.url for note in found.steps[-1].content[0].annotations]

tools = [{"type": "url_context"}, {"type": "function", "name": "get_weather"}]
asking = create(model=model, input=f"Is it the weather for {page} ?", tools=tools)
call = asking.steps[-1]
result = {"type": "function_result", "call_id": call.id, "name": call.name, "result": "snow"}
done = create(model=model, input=[result], tools=tools, previous_interaction_id=asking.id)
seen["function"] = [asking.status, call.name, call.arguments, done.steps[-1].content[0].text]

seen["stored"] = client.interactions.get(done.id).steps[-1].content[0].text
client.interactions.delete(done.id)
try:
    client.interactions.get(done.id)
except Exception as error:
    seen["deleted"] = error.status_code

config = {"tools": [{"url_context": {}}]}
chunks = list(client.models.generate_content_stream(model=model, contents=page, config=config))
candidate = chunks[-1].candidates[0]
segment = candidate.grounding_metadata.grounding_supports[0].segment
seen["older"] = [
    "".join(chunk.text for chunk in chunks).encode()[segment.start_index : segment.end_index].decode(),
    candidate.url_context_metadata.url_metadata[0].url_retrieval_status,
    chunks[-1].model_version,
]
print(json.dumps(seen))
