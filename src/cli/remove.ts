import type { Command } from "commander";
import type { CoveredEntry, Receipt, RemoveOptions, Resemblance } from "../corpus/remove/receipt.js";
import { describeProvenance } from "../rules/provenance/provenance.js";
import { REMOVAL_MODES } from "../rules/rulings/list.js";
import { percent, plural } from "../support/text.js";
import { choice, define, EXIT, perform, repeated } from "./command.js";

export function addRemove(program: Command): void {
  define(program, "remove <target>", "honour a removal request for an owner, repository, skill URL or entry id", [
    "remove some-owner",
    "remove owner/repo/skill-name",
    "remove owner/repo --as pointer",
    "remove https://github.com/owner/repo/blob/main/pdf/SKILL.md --redact",
  ])
    .option("--dir <folder>", "the corpus's folder, or a service's (default: corpus)")
    .addOption(choice("--as <mode>", "leave it out, or keep it without a copy (default: drop)", REMOVAL_MODES))
    .option("--redact", "also take it out of existing versions, for a takedown")
    .option("--dry-run", "show what would go, and whose it is, and change nothing")
    .option("--results <folder>", "scan results to purge, besides those that scan has noted; may repeat", repeated)
    .action(async (target: string, flags: RemoveOptions & { json?: boolean }) => {
      const { remove } = await import("../stores.js");
      const { isUnknown } = await perform(
        flags,
        (run) => remove(target, { ...flags, ...run }),
        (receipt) => [
          ...(flags.dryRun ? dryRunLines(receipt) : [...linesOf(receipt), ...receipt.redactedBefore.map(reminderOf)]),
          ...(receipt.nearest.length > 0 ? [`Did you mean ${receipt.nearest.join(", or ")}?`] : []),
        ],
      );
      if (isUnknown) process.exitCode = EXIT.failed;
    });
}

function reminderOf(version: string): string {
  return `${version} was redacted earlier. Publish it again, if you have not yet.`;
}

function dryRunLines({ target, as, matched, entries, others, versions }: Receipt): string[] {
  const reach = ({ isRequesters, reachesCopies }: CoveredEntry): string => {
    if (!isRequesters) return "Another owner's copy or translation of the requester's work.";
    return reachesCopies ? "Other people's copies of it go too." : "Other people's copies of it stay.";
  };
  return [
    `Removing ${target} as ${as} would cover ${plural(matched, "known skill")}.`,
    ...entries.flatMap((entry) => [
      `  ${entry.repository}/${entry.path}`,
      `    ${describeProvenance(entry.provenance)}. ${reach(entry)}`,
    ]),
    ...others.flatMap((place) => [`  ${place}`, "    It was found, and is no entry."]),
    ...versions.map((each) => `${each.name} holds ${plural(each.entries.length, "such entry", "such entries")}.`),
    "This was a dry run, and nothing was changed.",
  ];
}

function linesOf({ target, as, matched, delisted, purged, results, versions, holders, nearMisses }: Receipt): string[] {
  if (delisted !== undefined && versions.length === 0) {
    if (as === "drop" && delisted === 0)
      return [`Nothing was removed: no skill on the board matches ${target}. It is recorded in removals.yaml.`];
    return as === "drop"
      ? [
          `Recorded in removals.yaml: ${target}. Taken off the board, with all reports and files: ${plural(delisted, "skill")}. It cannot be submitted again.`,
        ]
      : [`Recorded in removals.yaml: ${target}, as pointer. The board shows no copies, so it stays there.`];
  }
  if (matched + versions.length === 0)
    return [
      `Nothing was removed: ${target} matches nothing that this corpus knows. It is recorded in removals.yaml for later builds.`,
    ];
  const resembling = ({ id, repository, path, share }: Resemblance): string =>
    `  ${id} (${repository}): ${path} holds about ${percent(share)}`;
  const held = versions.map(({ name, entries, copies, candidates, revision }) => {
    const what = `${plural(entries.length, "entry", "entries")} (${plural(copies, "copy", "copies")}), ${plural(candidates, "candidate")} named`;
    return revision
      ? `${name} is redacted, and is now revision ${revision}: it held ${what}.`
      : `${name} still holds ${what}.`;
  });
  const isRedacted = versions.some(({ revision }) => revision);
  const advice = isRedacted
    ? "Publish these versions again, deleting the old files: on the Hub, with hf upload --delete '*'. Your git history and others' downloads still hold the old files."
    : "Add --redact to reach these versions too.";
  return [
    `Recorded in removals.yaml: ${target}, as ${as}. It covers ${plural(matched, "known skill")}.`,
    ...(as === "drop"
      ? [
          `Purged from the cache: ${plural(purged.files, "file")} and ${plural(purged.repositories, "git repository", "git repositories")}.`,
        ]
      : []),
    ...results
      .filter(({ entries }) => entries > 0)
      .map(({ folder, entries }) => `Purged from ${folder}: ${plural(entries, "entry", "entries")}. Run report again.`),
    ...(holders.length > 0 ? ["Covered too, since they hold its text:", ...holders.map(resembling)] : []),
    ...(nearMisses.length > 0
      ? ["Near misses, left for you to judge. Remove one by its id:", ...nearMisses.map(resembling)]
      : []),
    ...(held.length > 0 ? [...held, advice] : [`No existing version holds ${as === "drop" ? "it" : "a copy of it"}.`]),
  ];
}
