import type { Command } from "commander";
import { HARNESSES } from "../evaluate/options.js";
import { KEY_VARIABLE, PROTOCOLS } from "../execution/model/options.js";
import { choice, wholeNumber } from "./command.js";

export function withModelOptions(command: Command): Command {
  return withServerOptions(command, "the model that acts as the agent").option(
    "--judge <name|none>",
    "the model that scores, on the same server (default: --model)",
  );
}

export function withServerOptions(command: Command, role: string): Command {
  return command
    .option("--model <name>", role)
    .option("--base-url <url>", "its server, such as http://127.0.0.1:8080/v1")
    .addOption(choice("--protocol <name>", "what the server speaks (default: openai)", PROTOCOLS))
    .option("--key-env <variable>", `the variable that  holds the key (default: ${KEY_VARIABLE})`)
    .option("--max-output-tokens <n>", "for one reply, thinking included (default: 8192)", wholeNumber(1));
}

export function withAgentOptions(command: Command): Command {
  return command
    .addOption(choice("--harness <program>", "use this agent program, inside the sandbox", HARNESSES))
    .option("--environment <file>", "a YAML file of the programs and packages that trials need");
}
