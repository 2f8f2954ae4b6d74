import Anthropic from "@anthropic-ai/sdk";
import { betaTool } from "@anthropic-ai/sdk/helpers/beta/json-schema";

const ran = [];
const refund = betaTool({
  name: "refund",
  description: "Refund an amount.",
  inputSchema: { type: "object", properties: { amount: { type: "integer" } }, required: ["amount"] },
  run: ({ amount }) => {
    ran.push(amount);
    return "refunded";
  },
});

const last = await new Anthropic({ maxRetries: 0 }).beta.messages.toolRunner({
  model: "claude-test",
  max_tokens: 1024,
  messages: [{ role: "user", content: "Hello" }],
  tools: [refund],
  stream: process.argv[2] === "stream",
});
console.log(JSON.stringify({ ran, said: last.content.at(-1).text }));
