import { z } from "zod";
import { GATEWAY_URL } from "../../execution/model/options.js";
import type { HarnessName } from "../options.js";

// What is particular to each agent program: its settings, its command, and the lines that it prints.

/** Something that a program did: words, or a call of a tool. */
export type Act = { text: string; tool?: undefined } | { tool: string; text: string; result: string };

export interface Program {
  /** Other programs that it cannot work without. */
  needs: string[];
  /** Its settings, by path from the home folder. */
  settings: (model: string) => Record<string, string>;
  env: string[];
  /** The prompt comes on standard input. */
  args: (isFollowUp: boolean) => string[];
  actIn: (line: unknown) => Act | undefined;
}

const codexLine = z.object({
  type: z.literal("item.completed"),
  item: z.looseObject({
    type: z.string(),
    text: z.string().optional(),
    command: z.string().optional(),
    aggregated_output: z.string().default(""),
  }),
});

const opencodeLine = z.object({
  type: z.enum(["text", "tool_use"]),
  part: z.object({
    text: z.string().default(""),
    tool: z.string().optional(),
    state: z
      .object({ input: z.record(z.string(), z.unknown()), output: z.string().optional(), error: z.string().optional() })
      .optional(),
  }),
});

export const PROGRAMS: Record<HarnessName, Program> = {
  codex: {
    needs: [],
    settings: (model) => ({
      ".codex/config.toml": `model = ${JSON.stringify(model)}
model_provider = "gateway"
[model_providers.gateway]
name = "gateway"
base_url = "${GATEWAY_URL}"
wire_api = "responses"
`,
    }),
    env: [],
    // Its own sandbox cannot start inside ours. Without the last flag it offers skills by their names alone.
    args: (isFollowUp) => [
      ...[
        "exec",
        "--json",
        "--skip-git-repo-check",
        "--sandbox",
        "danger-full-access",
        "--disable",
        "omit_skill_descriptions",
      ],
      ...(isFollowUp ? ["resume", "--last", "-"] : ["-"]),
    ],
    actIn(line) {
      const item = codexLine.safeParse(line).data?.item;
      if (item?.type === "agent_message") return { text: item.text ?? "" };
      if (item?.command) return { tool: "shell", text: item.command, result: item.aggregated_output };
      return item?.type === "file_change"
        ? { tool: "write", text: JSON.stringify(item.changes), result: "" }
        : undefined;
    },
  },
  opencode: {
    needs: ["rg"],
    settings: (model) => ({
      ".config/opencode/opencode.json": JSON.stringify({
        model: `gateway/${model}`,
        autoupdate: false,
        share: "disabled",
        permission: "allow",
        provider: {
          gateway: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: GATEWAY_URL },
            models: { [model]: { tool_call: true } },
          },
        },
      }),
    }),
    env: ["OPENCODE_DISABLE_MODELS_FETCH=1"],
    args: (isFollowUp) => ["run", "--format", "json", ...(isFollowUp ? ["--continue"] : ["--title", "trial"])],
    actIn(line) {
      const part = opencodeLine.safeParse(line).data?.part;
      if (!part?.tool || !part.state) return part && { text: part.text };
      const { input, output, error } = part.state;
      const tool = { bash: "shell", skill: "load_skill" }[part.tool] ?? part.tool;
      return {
        tool,
        text: String(input.command ?? input.name ?? input.filePath ?? JSON.stringify(input)),
        result: output ?? error ?? "",
      };
    },
  },
};
