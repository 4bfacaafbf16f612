// Compares two recipes with Google's JavaScript SDK. Nothing here knows of urlctx.
import { GoogleGenAI } from "@google/genai";

const [first, second] = process.argv.slice(2);
const interaction = await new GoogleGenAI({}).interactions.create({
  model: "gemini-3-flash-preview",
  input: `Compare the ingredients and cooking times of ${first} and ${second}`,
  tools: [{ type: "url_context" }],
});
console.log(interaction.output_text);
for (const step of interaction.steps.filter((step) => step.type === "model_output")) {
  for (const citation of step.content[0].annotations) console.log("Source:", citation.url);
}
