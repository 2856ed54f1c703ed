// Servers that speak OpenAI's chat protocol differ in what they take. Each difference is learnt from one refusal.

type Body = Record<string, unknown>;

interface Adjustment {
  /** What a server says that needs it. */
  complaint: RegExp;
  /** Null if the request has nothing to adjust. */
  apply: (body: Body) => Body | null;
}

const formatOf = ({ response_format: format }: Body): unknown => (format as Body | undefined)?.type;
const messagesOf = ({ messages }: Body): Body[] => (Array.isArray(messages) ? messages : []);

const ADJUSTMENTS: Adjustment[] = [
  {
    complaint: /max_completion_tokens|max_tokens.*(?:unsupported|not supported)|unsupported.*max_tokens/i,
    apply: ({ max_tokens, ...body }) => (max_tokens ? { ...body, max_completion_tokens: max_tokens } : null),
  },
  {
    complaint: /reasoning_effort/i,
    apply: (body) => (body.tools && !body.reasoning_effort ? { ...body, reasoning_effort: "none" } : null),
  },
  {
    complaint: /reasoning_content/i,
    apply(body) {
      const messages = messagesOf(body).map(({ reasoning_content, ...message }) => message);
      return messagesOf(body).some((message) => "reasoning_content" in message) ? { ...body, messages } : null;
    },
  },
  {
    complaint: /response.format|json.schema|structured output/i,
    apply: (body) => (formatOf(body) === "json_schema" ? { ...body, response_format: { type: "json_object" } } : null),
  },
  {
    complaint: /response.format|json.object|json mode/i,
    apply: ({ response_format, ...body }) => (response_format ? body : null),
  },
];

export class Dialect {
  readonly #learnt = new Set<Adjustment>();

  adjust(body: Body): Body {
    const learnt = ADJUSTMENTS.filter((each) => this.#learnt.has(each));
    return learnt.reduce((adjusted, { apply }) => apply(adjusted) ?? adjusted, body);
  }

  /** Returns whether the request that was `sent` would now be another. */
  learn(complaint: string, sent: Body): boolean {
    const needed = ADJUSTMENTS.find((each) => each.complaint.test(complaint) && each.apply(sent));
    if (needed) this.#learnt.add(needed);
    return needed !== undefined;
  }
}
