import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { stringify } from "yaml";
import { z } from "zod";
import { KEY_VARIABLE } from "../../execution/model/options.js";
import { locate } from "../../execution/sandbox/installation.js";
import { SkillcorpusError, UsageError } from "../../support/errors.js";
import { withScratchFolder, writeWithFolders } from "../../support/files.js";
import { runProcess } from "../../support/process.js";
import { type RunOptions, startStage } from "../../support/progress.js";
import { inParallel } from "../../support/tasks.js";
import { shorten } from "../../support/text.js";
import { tryParseJson } from "../../support/validate.js";
import type { Probe } from "../cases/cases.js";
import type { AGENT_PROGRAMS } from "../options.js";
import type { Skill } from "../skill.js";
import type { ProbeResult } from "../trials.js";
import { OTHER_SKILLS } from "./other-skills.js";

type Name = (typeof AGENT_PROGRAMS)[number];

/** The prompt is the last argument. */
const PROGRAMS: Record<Name, { command: () => string[]; skills: string }> = {
  claude: { command: () => ["claude", "-p", "--output-format", "stream-json", "--verbose"], skills: ".claude/skills" },
  codex: {
    command: () => ["codex", "exec", "--json", "--skip-git-repo-check", "--sandbox", "workspace-write"],
    skills: ".agents/skills",
  },
  cursor: {
    command: () => ["cursor-agent", "-p", "--output-format", "stream-json", "--trust"],
    skills: ".cursor/skills",
  },
  openclaw: {
    command: () => ["openclaw", "agent", "--local", "--json", "--session-id", randomUUID(), "--message"],
    skills: "skills",
  },
};
const SECONDS = 300;

const toolUses = z.object({
  message: z.object({
    content: z.array(z.object({ type: z.string(), name: z.string().optional(), input: z.unknown().optional() })),
  }),
});
const otherCall = z.union([
  z.object({ tool_call: z.looseObject({}) }),
  z.object({ item: z.object({ command: z.string() }) }),
]);

export function requireProgram(name: Name, env: NodeJS.ProcessEnv): string {
  const [program = ""] = PROGRAMS[name].command();
  const path = locate(program, env);
  if (!path) throw new UsageError(`--agent ${name} needs ${program} on your PATH.`);
  return path;
}

/** Runs trigger probes through a real agent program, each in a folder of its own. */
export async function probeWithProgram(
  name: Name,
  skill: Skill,
  probes: Probe[],
  options: RunOptions & { repeat: number; jobs: number },
): Promise<ProbeResult[]> {
  const { env = process.env, repeat, jobs, signal, onProgress } = options;
  const program = requireProgram(name, env);
  onProgress?.({
    type: "warning",
    message: `${name} runs outside our sandbox, with your login, your files and the network. It is given the probes, and the skill's name and description only.`,
  });
  const results = probes.map((probe) => ({ ...probe, loaded: 0, runs: 0 }));
  const step = startStage("evaluate", probes.length * repeat, options);
  const folderName = skill.name.replace(/[^\w-]+/g, "-").slice(0, 64);
  await inParallel(
    results.flatMap((result) => Array.from({ length: repeat }, () => result)),
    jobs,
    (result) =>
      withScratchFolder(async (folder) => {
        // Only the description decides triggering, so the body is ours, and says something that can be recognised.
        const sign = `LOADED-${randomUUID()}`;
        const offered = [
          ...OTHER_SKILLS.map((each) => ({ ...each, body: "Answer from what you know." })),
          { name: folderName, description: skill.description, body: `Reply with ${sign} and do nothing else.` },
        ];
        for (const { name: own, description, body } of offered)
          await writeWithFolders(
            join(folder, PROGRAMS[name].skills, own, "SKILL.md"),
            `---\n${stringify({ name: own, description })}---\n\n${body}\n`,
          );
        // With a space in front, a prompt cannot pass for a flag or a command.
        const args = [...PROGRAMS[name].command().slice(1), result.query.replace(/^(?=[-/!]|\S+$)/, " ")];
        const { status, stdout, stderr } = await runProcess(program, args, {
          env: { ...env, [KEY_VARIABLE]: undefined, PWD: folder, OPENCLAW_WORKSPACE_DIR: folder },
          cwd: folder,
          seconds: SECONDS,
          maxOutputBytes: 32 * 1024 * 1024,
          signal,
        });
        const output = stdout.toString();
        const isLoaded =
          output.includes(sign) || output.split("\n").some((line) => loads(tryParseJson(line), folderName));
        if (status !== 0 && !isLoaded)
          throw new SkillcorpusError(
            `${name} failed (${shorten(stderr.trim() || output.trim() || "no answer", 300)}). Check that it runs by itself.`,
          );
        result.runs++;
        result.loaded += Number(isLoaded);
        step();
      }),
  );
  return results;
}

/** Any tool call counts, not only the first. A line that only lists the skills does not. */
function loads(line: unknown, name: string): boolean {
  const uses = toolUses.safeParse(line).data?.message.content.filter(({ type }) => type === "tool_use") ?? [];
  const isSkillTool = uses.some((use) => use.name === "Skill" && JSON.stringify(use.input ?? "").includes(`"${name}"`));
  return isSkillTool || JSON.stringify([uses, otherCall.safeParse(line).data]).includes(`/${name}/SKILL.md`);
}
