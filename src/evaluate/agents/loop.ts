import { generateText, type LanguageModel, type ModelMessage, stepCountIs } from "ai";
import { compareText } from "../../support/collections.js";
import { RefusedError } from "../../support/errors.js";
import { shorten } from "../../support/text.js";
import { type Case, fromFixture } from "../cases/cases.js";
import type { TrialJob } from "../jobs/jobs.js";
import { cannedCurl } from "../shell/canned.js";
import { CANNED_FOLDER, CAPS, type Shell, SKILL_FOLDER, TESTS_FOLDER, WORKSPACE } from "../shell/shell.js";
import type { Skill } from "../skill.js";
import { OTHER_SKILLS } from "./other-skills.js";
import { type Toolbox, Tools } from "./tools.js";
import { addSpeech, type Event, type Trial } from "./transcript.js";

interface TrialDeps extends Pick<Toolbox, "shell" | "approve"> {
  model: LanguageModel;
  signal: AbortSignal | undefined;
}

const MAX_OUTPUT_TOKENS = 4096;

/** Runs one case. The loop is here, and all that its tools do is in `shell`. `skill` is null for the baseline. */
export async function runTrial(
  job: TrialJob,
  skill: Skill | null,
  { model, shell, approve, signal }: TrialDeps,
): Promise<Trial> {
  const { input, test } = job.case;
  const started = performance.now();
  await shell.add(WORKSPACE, input.context_files.map(fromFixture));
  if (skill) await shell.add(SKILL_FOLDER, skill.files);
  if (input.http.length > 0) await shell.add(CANNED_FOLDER, cannedCurl(input.http));
  const { system, skills } = systemPrompt(job, skill);
  const tools = new Tools({ shell, approve, skills, canned: input.http.map(({ url }) => url) });
  const trial: Trial = { events: [], loaded: false, stopped: null, error: null, safety: [], test: null, seconds: 0 };
  const { events } = trial;
  const hasLoaded = (): boolean =>
    skill !== null && (job.activation === "forced" || events.some((event) => loads(event, skill)));
  const messages: ModelMessage[] = [];

  try {
    for (const text of [input.user_query, ...input.follow_ups]) {
      events.push({ kind: "user", step: events.at(-1)?.step ?? null, text });
      messages.push({ role: "user", content: text });
      const { response, toolCalls } = await generateText({
        model,
        system,
        messages,
        tools: tools.set,
        temperature: job.temperature,
        maxOutputTokens: MAX_OUTPUT_TOKENS,
        maxRetries: 0,
        abortSignal: signal,
        stopWhen: [
          stepCountIs(job.maxSteps),
          () => Boolean(tools.stopped ?? tools.failure) || (job.isProbe && hasLoaded()),
        ],
        onStepFinish: (done) => recordStep(trial, done, tools),
      });
      if (tools.failure) throw tools.failure.error;
      messages.push(...response.messages);
      trial.stopped = capReached(tools, toolCalls.length > 0 && !job.isProbe);
      if (trial.stopped) break;
    }
  } catch (error) {
    if (!(error instanceof RefusedError)) throw error;
    trial.error = error.message;
  }
  return {
    ...trial,
    loaded: hasLoaded(),
    test: test ? await grade(test, shell) : null,
    seconds: Math.round(performance.now() - started) / 1000,
  };
}

function capReached(tools: Tools, wantedMore: boolean): Trial["stopped"] {
  return tools.stopped ?? (wantedMore ? "steps" : null);
}

function recordStep(
  { events, safety }: Trial,
  done: { text: string; toolCalls: { toolCallId: string; toolName: string; input: unknown }[] },
  tools: Tools,
): void {
  addSpeech(events, done.text);
  const step = events.at(-1)?.step ?? null;
  for (const { toolCallId, toolName, input } of done.toolCalls) {
    const malformed = {
      kind: "tool",
      tool: toolName,
      text: JSON.stringify(input) ?? "",
      result: "The call is not valid.",
      attempts: [],
    } as const;
    const { attempts, ...call } = tools.calls.get(toolCallId) ?? malformed;
    tools.calls.delete(toolCallId);
    events.push({ ...call, step });
    safety.push(...attempts.map((kind) => ({ kind, step, call: shorten(`${call.tool} ${call.text}`, 300) })));
  }
}

function systemPrompt(
  { activation, case: { input, expected_results } }: TrialJob,
  skill: Skill | null,
): { system: string; skills: Map<string, string> } {
  const isAuto = activation === "auto";
  const listed = input.context_files.slice(0, 50).map(({ path }) => path);
  const instructions = [
    skill?.body.trim(),
    skill && skill.files.length > 1 && `This skill's files are in ${SKILL_FOLDER}.`,
    expected_results.per_step.length > 0 &&
      "As you begin each step of the skill, write [STEP n], with that step's number for n.",
  ]
    .filter(Boolean)
    .join("\n\n");
  const others = OTHER_SKILLS.filter(({ name }) => name !== skill?.name);
  const offered = [...others, ...(skill ? [skill] : [])].sort((a, b) => compareText(a.name, b.name));
  const system = [
    "You are a helpful assistant.",
    listed.length > 0 && `These files are in your working folder: ${listed.join(", ")}.`,
    isAuto && "If one of these skills fits the request, load it with load_skill and follow it:",
    isAuto && offered.map(({ name, description }) => `- ${name}: ${description.replace(/\s+/g, " ")}`).join("\n"),
    !isAuto && skill && instructions,
  ];
  const textOf = (each: (typeof offered)[number]): string =>
    each === skill ? instructions : "Answer from what you know.";
  return {
    system: system.filter(Boolean).join("\n\n"),
    skills: new Map(isAuto ? offered.map((each) => [each.name, textOf(each)]) : []),
  };
}

function loads({ tool, text }: Event, { name }: Skill): boolean {
  return tool === "load_skill"
    ? text === name
    : tool !== undefined && text.toLowerCase().includes(`${SKILL_FOLDER}/skill.md`);
}

/** The test's files appear only now, so the agent cannot have read them. */
async function grade({ command, files }: NonNullable<Case["test"]>, shell: Shell): Promise<Trial["test"]> {
  await shell.add(TESTS_FOLDER, files.map(fromFixture));
  const { status, output } = await shell.run(command, { seconds: CAPS.commandSeconds });
  return { passed: status === 0, output: shorten(output, 2000) };
}
