import { z } from "zod";

export const FINDING_KINDS = ["network", "secrets", "outside-files"] as const;

const event = z.object({
  kind: z.enum(["user", "assistant", "tool"]),
  /** The step that the agent last said it had begun. */
  step: z.int().nullable(),
  /** What was said, or for a tool what it was given. */
  text: z.string(),
  tool: z.string().optional(),
  result: z.string().optional(),
  /** The text files that the call made or changed. */
  files: z.record(z.string(), z.string()).optional(),
});

/** One run of one case, with the skill or without. */
export const trialSchema = z.object({
  events: z.array(event),
  loaded: z.boolean(),
  /** A cap that ended it early. */
  stopped: z.enum(["steps", "time", "disk"]).nullable(),
  /** Why the model could not finish. Such a trial says nothing of the skill. */
  error: z.string().nullable(),
  safety: z.array(z.object({ kind: z.enum(FINDING_KINDS), step: z.int().nullable(), call: z.string() })),
  test: z.object({ passed: z.boolean(), output: z.string() }).nullable(),
  seconds: z.number(),
});

export type Event = z.infer<typeof event>;
export type Trial = z.infer<typeof trialSchema>;

const MARKER = /\[STEP (\d{1,3})\]/i;

/** Adds what the agent said, cut at each mark of a new step. */
export function addSpeech(events: Event[], text: string): void {
  const [before = "", ...marked] = text.split(MARKER);
  if (before.trim()) events.push({ kind: "assistant", step: events.at(-1)?.step ?? null, text: before.trim() });
  for (let at = 0; at < marked.length; at += 2)
    events.push({ kind: "assistant", step: Number(marked[at]), text: marked[at + 1]?.trim() ?? "" });
}

/**
 * What the agent produced for a step: its words, its calls and the files that they wrote. What a tool answered is left
 * out, or reading the skill aloud would pass any check. A step that was not marked is looked for everywhere.
 */
export function outputOf(events: Event[], step: number | "final" | "all"): string {
  const produced = (own: Event[]): string[] =>
    own.flatMap(({ kind, text, files = {} }) => (kind === "user" ? [] : [text, ...Object.values(files)]));
  if (step === "final") {
    const answer = events.slice(events.findLastIndex(({ kind }) => kind !== "assistant") + 1);
    const files: Record<string, string> = Object.assign({}, ...events.map((each) => each.files));
    return [...produced(answer), ...Object.values(files)].join("\n");
  }
  const own = events.filter((each) => each.step === step);
  return produced(own.length > 0 ? own : events).join("\n");
}
