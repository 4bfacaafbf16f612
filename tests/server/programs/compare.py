"""Compares two recipes with Google's Python SDK. Nothing here knows of urlctx."""

import sys

from google import genai

client = genai.Client()
interaction = client.interactions.create(
    model="gemini-3-flash-preview",
    input=f"Compare the ingredients and cooking times of {sys.argv[1]} and {sys.argv[2]}",
    tools=[{"type": "url_context"}],
)
print(interaction.output_text)
for step in interaction.steps:
    if step.type == "model_output":
        for citation in step.content[0].annotations:
            print("Source:", citation.url)
