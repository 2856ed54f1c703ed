import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { formFor, messagesIn } from "./model-forms.js";
import { atEnd } from "./scratch.js";

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? textOf(part.content)).join("");

/**
 * A model server for every protocol, whose replies a test writes. `script` gets `{ kind, system, user, results, data }`,
 * and returns words, `{ say, call: [tool, input], finish }`, `{ json }`, or `{ status, headers, message }`.
 */
export async function startModel(script) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = await json(incoming);
    const request = { ...requestIn(body, incoming.headers), url: incoming.url };
    requests.push(request);
    const scripted = await script(request);
    const reply = typeof scripted === "string" ? { say: scripted } : scripted;

    const failure = { type: "error", error: { type: "error", message: reply.message ?? "no", ...reply.error } };
    const answer = reply.status ? failure : formFor(incoming.url)(turnOf(reply, request), body.stream);
    const isStream = typeof answer === "string";
    response.writeHead(reply.status ?? 200, {
      "content-type": isStream ? "text/event-stream" : "application/json",
      ...reply.headers,
    });
    response.end(isStream ? answer : JSON.stringify(answer));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  atEnd(() => server.close().closeAllConnections());
  return { requests, options: { model: "scripted", baseUrl: `http://127.0.0.1:${server.address().port}/v1` } };
}

/** A question is told from the others by the data that it is about. */
const KINDS = { expectations: "judge", categories: "draft", badCases: "improve" };

function requestIn(body, headers) {
  const isResult = ({ role, content }) => role === "tool" || content?.[0]?.type === "tool_result";
  const messages = messagesIn(body);
  const users = messages
    .filter((each) => each.role === "user" && !isResult(each))
    .map(({ content }) => textOf(content));
  const data = users[0].startsWith("{") ? JSON.parse(users[0]) : null;
  return {
    kind: Object.entries(KINDS).find(([field]) => data?.[field])?.[1] ?? "agent",
    system: textOf(body.system ?? messages[0].content),
    user: users.at(-1),
    results: messages.filter(isResult).map(({ content }) => textOf(content)),
    data,
    body,
    headers,
    at: Date.now(),
  };
}

function turnOf(reply, { body, results }) {
  const asTool = reply.json && body.tools?.some(({ name }) => name === "json");
  const [name, input] = asTool ? ["json", reply.json] : (reply.call ?? []);
  const say = reply.json && !asTool ? JSON.stringify(reply.json) : reply.say;
  return { ...reply, say, name, input, id: `call_${results.length}` };
}

/** A judge's answer that gives each expected step the marks from `marksOf`. */
export const marks = ({ data }, marksOf = () => [1, 2, 2]) => ({
  json: {
    steps: data.expectations.map(({ step }) => {
      const [completion, correctness, quality] = marksOf(step);
      return { step, completion, correctness, quality, reason: "Because.", actual: "It did this." };
    }),
  },
});
