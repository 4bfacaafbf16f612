// Streaming, search, a function call and byte offsets with Google's JavaScript SDK. Prints what it saw.
import { GoogleGenAI } from "@google/genai";

const client = new GoogleGenAI({});
const model = "gemini-3-flash-preview";
const page = process.argv[2];
const seen = {};
const create = (fields) => client.interactions.create({ model, ...fields });
const bytes = (text, start, end) => Buffer.from(text).subarray(start, end).toString();

let text = "";
for await (const event of await create({ input: `${page} 요약해 줘`, tools: [{ type: "url_context" }], stream: true })) {
  const delta = event.delta;
  if (delta?.type === "text") text += delta.text;
  if (delta?.type === "url_context_result") seen.statuses = delta.result.map((item) => item.status);
  if (delta?.type === "text_annotation_delta") {
    seen.cited = delta.annotations.map((note) => bytes(text, note.start_index, note.end_index));
  }
  if (event.event_type === "interaction.completed") {
    seen.fetched_tokens = event.interaction.usage.total_tool_use_tokens > 0;
  }
}

const found = await create({ input: "roast chicken", tools: [{ type: "google_search" }] });
seen.queries = found.steps[0].arguments.queries;
seen.found = found.steps.at(-1).content[0].annotations.map((note) => note.url);

const tools = [{ type: "url_context" }, { type: "function", name: "get_weather" }];
const asking = await create({ input: `Is it the weather for ${page} ?`, tools });
const call = asking.steps.at(-1);
const result = { type: "function_result", call_id: call.id, name: call.name, result: "snow" };
const done = await create({ input: [result], tools, previous_interaction_id: asking.id });
seen.function = [asking.status, call.name, call.arguments, done.output_text];

seen.stored = (await client.interactions.get(done.id)).output_text;
await client.interactions.delete(done.id);
seen.deleted = await client.interactions.get(done.id).catch((error) => error.status);

const chunks = [];
const config = { tools: [{ urlContext: {} }] };
for await (const chunk of await client.models.generateContentStream({ model, contents: page, config })) {
  chunks.push(chunk);
}
const candidate = chunks.at(-1).candidates[0];
const { startIndex, endIndex } = candidate.groundingMetadata.groundingSupports[0].segment;
seen.older = [
  bytes(chunks.map((chunk) => chunk.text).join(""), startIndex, endIndex),
  candidate.urlContextMetadata.urlMetadata[0].urlRetrievalStatus,
  chunks.at(-1).modelVersion,
];
console.log(JSON.stringify(seen));
