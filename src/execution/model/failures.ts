import { z } from "zod";
import { RefusedError, RetryableError, SkillcorpusError } from "../../support/errors.js";
import { number, shorten } from "../../support/text.js";
import { tryParseJson } from "../../support/validate.js";
import { KEY_VARIABLE } from "./options.js";

// What a model server's failure means for a run. None is ever the fault of a skill.

export interface Failure {
  /** Undefined if the server did not answer. */
  status: number | undefined;
  message: string;
}

const CHECK_SETTINGS = `Check --model, --base-url, --protocol and the key in ${KEY_VARIABLE}.`;

/** These would befall every call, and each has a cure. */
const FATAL: [complaint: RegExp, cure: string][] = [
  [
    /credit balance|insufficient.(?:quota|balance|credits|funds)|billing/i,
    "Add credit to the account, and run the same command.",
  ],
  [/enable-auto-tool-choice|tool-call-parser/i, "Start vLLM with --enable-auto-tool-choice and a --tool-call-parser."],
  [
    /does not support tools|tools? (?:use |calling )?(?:is|are) not supported|--jinja/i,
    "Use a model that calls tools, or try --protocol responses.",
  ],
  [/temperature/i, "Leave --temperature out."],
  [
    /max_(?:completion_|output_)?tokens.*(?:too large|at most|less than|maximum|range|>)/i,
    "Lower --max-output-tokens.",
  ],
  [/thought.?signature/i, "Use --protocol google."],
];

/** These concern what one call was given, so the other calls go on. */
const OF_ONE_CALL =
  /context.(?:length|window|size)|too (?:long|large|many tokens)|flagged|moderation|content.(?:filter|policy|management)|safety/i;

export function errorFor(host: string, { status, message }: Failure): Error {
  const said = `The model at ${host} ${status ? `answered ${status}` : "did not answer"} (${shorten(message, 300)}).`;
  const isPassing = !status || status >= 500 || [408, 409, 429].includes(status);
  const [, cure] = FATAL.slice(0, isPassing ? 1 : undefined).find(([complaint]) => complaint.test(message)) ?? [];
  if (cure) return new SkillcorpusError(`${said} ${cure}`);
  if (isPassing) return new RetryableError(`${said} Run the same command to go on.`);
  if (status === 413 || OF_ONE_CALL.test(message)) return new RefusedError(said);
  return new SkillcorpusError(`${said} ${CHECK_SETTINGS}`);
}

const errorBody = z.object({
  error: z.union([z.string(), z.object({ message: z.string(), code: z.unknown().optional() })]),
});
const chatReply = z.object({ choices: z.array(z.object({ finish_reason: z.string().nullish() }).loose()) });

/** Gemini puts its error into a list, and OpenRouter into a 200. Null for a real answer. */
export function failureIn(status: number, text: string): Failure | null {
  const [body] = [tryParseJson(text)].flat();
  const choice = chatReply.safeParse(body).data?.choices[0];
  const error = (errorBody.safeParse(body).data ?? errorBody.safeParse(choice).data)?.error;
  const { message, code } = typeof error === "object" ? error : { message: error, code: undefined };
  if (status >= 300)
    return { status, message: [message ?? text.trim(), typeof code === "string" ? code : ""].join(" ").trim() };
  if (!error && choice?.finish_reason !== "error") return null;
  return {
    status: typeof code === "number" && code >= 400 ? code : 502,
    message: message ?? "the upstream model failed",
  };
}

export function cutShort(maxOutputTokens: number): RefusedError {
  return new RefusedError(
    `The reply was cut off at the cap of ${number(maxOutputTokens)} output tokens. Raise --max-output-tokens.`,
  );
}

const COMMON_CONTEXTS = [2048, 4096, 8192];
const MAX_CHARACTERS_A_TOKEN = 6;

/** Ollama drops the start of a prompt that exceeds its context, and only the count of tokens shows it. */
export function requireWholePrompt(characters: number, tokens: number): void {
  const isAtContext = COMMON_CONTEXTS.some((size) => tokens <= size && tokens >= 0.9 * size);
  if (!isAtContext || characters <= MAX_CHARACTERS_A_TOKEN * tokens) return;
  throw new SkillcorpusError(
    `The server read only ${number(tokens)} tokens of a prompt of ${number(characters)} characters, so it cut the prompt. ` +
      "Give it a larger context; for Ollama, set OLLAMA_CONTEXT_LENGTH.",
  );
}
