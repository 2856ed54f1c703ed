import { availableParallelism } from "node:os";
import { z } from "zod";
import { type Endpoints, remoteOn } from "../../../clients/github/endpoints.js";
import { repositoryName } from "../../../clients/github/search.js";
import { isSkillFile } from "../../../rules/identity.js";
import { datesOf } from "../../../rules/provenance/first-holder.js";
import type { CurrentRulings } from "../../../rules/rulings/rulings.js";
import { type SeenRepository, type Sighting, seenRepository } from "../../../rules/sighting.js";
import { messageOf, UsageError } from "../../../support/errors.js";
import { hasBlobId, OBJECT_ID } from "../../../support/hash.js";
import type { RunOptions } from "../../../support/progress.js";
import { mapInParallel, yieldToEventLoop } from "../../../support/tasks.js";
import { plural } from "../../../support/text.js";
import type { Host } from "../host.js";
import type { Source, Text, Texts } from "../source.js";
import { openTable, type TableFile, type TableName, type TableRow } from "./table-file.js";

const REQUIRED = ["repo_full_name", "path", "file_sha"];
/** Most such cells are null, and a value that fails costs many times more than one that passes. */
const optional = z
  .string()
  .nullish()
  .catch(null)
  .transform((text) => text || undefined);
const artifact = z.object({
  repo_full_name: repositoryName,
  path: z.string().refine(isSkillFile),
  file_sha: z.string().regex(OBJECT_ID),
  first_commit_at: optional,
  content: z.instanceof(Uint8Array).nullish().catch(null),
});
const repo = z.object({
  full_name: z.string(),
  is_fork: z.coerce.number().catch(0),
  license: optional,
  created_at: optional,
});

/** Enough steps are in hand to keep every core measuring. */
const STEPS_AT_ONCE = 2 * availableParallelism();

interface TableDeps extends RunOptions {
  endpoints: Endpoints;
  texts: Texts;
  current: CurrentRulings;
  /** Null for a census, which asks GitHub nothing. */
  host: Host | null;
}

/** The GitSkills data set. It has no commits and no numbers, so its repositories are unchecked until they are reached. */
export class TableSource implements Source {
  constructor(
    private readonly path: string,
    private readonly deps: TableDeps,
  ) {}

  async *sightings(): AsyncGenerator<Sighting[]> {
    const { texts, onProgress, signal } = this.deps;
    const table = await this.#guard(() => openTable(this.path));
    try {
      const columns = await this.#guard(() => table.columnsOf("artifacts"));
      const absent = REQUIRED.find((name) => !columns.includes(name));
      if (absent)
        throw new UsageError(`${this.path} is no GitSkills table: it has no column artifacts.${absent}. Check --from.`);
      const hints = await this.#hints(table);
      const total = await this.#guard(() => table.count("artifacts"));
      let done = 0;
      let skipped = 0;
      const steps = this.#rows(table, "artifacts", Object.keys(artifact.shape));
      for await (const { rows, sightings } of mapInParallel(steps, STEPS_AT_ONCE, (step) => this.#read(step, hints))) {
        signal?.throwIfAborted();
        done += rows;
        skipped += rows - sightings.length;
        onProgress?.({ type: "progress", stage: "read", done, total });
        yield sightings;
      }
      texts.finishBulk();
      const message = `${this.path}: skipped ${plural(skipped, "row")} not named SKILL.md, or without a repository or blob id.`;
      if (skipped > 0) onProgress?.({ type: "warning", message });
    } finally {
      table.close();
    }
  }

  async resolve(repository: SeenRepository): Promise<SeenRepository | null> {
    return this.deps.host?.resolve(repository) ?? null;
  }

  /** The download is anonymous, since nothing yet shows that the repository is still public. */
  async download({ repository, state }: SeenRepository, path: string, blob: string): Promise<boolean> {
    const { host, texts } = this.deps;
    const bytes = state === "unchecked" && (await host?.raw.download({ repository, path, blob, commit: "HEAD" }));
    if (!bytes || "oversize" in bytes) return false;
    await texts.add([{ blob, bytes }]);
    return true;
  }

  /** Turns some rows into sightings, and has their texts measured. */
  async #read(rows: TableRow[], hints: Map<string, string>): Promise<{ rows: number; sightings: Sighting[] }> {
    await yieldToEventLoop(this.deps.signal);
    const sightings: Sighting[] = [];
    const texts: Text[] = [];
    let repository: SeenRepository | undefined;
    for (const { data: row } of rows.map((each) => artifact.safeParse(each))) {
      if (!row) continue;
      if (repository?.repository !== row.repo_full_name) repository = this.#unchecked(row.repo_full_name, hints);
      const { path, file_sha: blob, first_commit_at: since, content } = row;
      // The table dates a file by its last rename, so its repository's date is trusted first.
      sightings.push({
        repository,
        path,
        blob,
        since: datesOf(path, null, repository.createdAt).created ? undefined : since,
      });
      if (!content || this.deps.current.rulings.drops({ ...repository, path })) continue;
      const bytes = asCommitted(content, blob);
      if (bytes) texts.push({ blob, bytes });
    }
    await this.deps.texts.addInBulk(texts);
    return { rows: rows.length, sightings };
  }

  /** What the table says of each repository, packed into one short text, as there are hundreds of thousands. */
  async #hints(table: TableFile): Promise<Map<string, string>> {
    const hints = new Map<string, string>();
    for await (const rows of this.#rows(table, "repos", Object.keys(repo.shape))) {
      await yieldToEventLoop(this.deps.signal);
      for (const { data } of rows.map((row) => repo.safeParse(row)))
        if (data) hints.set(data.full_name, JSON.stringify([data.is_fork > 0, data.license, data.created_at]));
    }
    return hints;
  }

  #unchecked(repository: string, hints: Map<string, string>): SeenRepository {
    const { endpoints } = this.deps;
    const [fork = false, licenseHint = null, createdAt = null] = JSON.parse(hints.get(repository) ?? "[]");
    const remote = remoteOn(endpoints, repository);
    return seenRepository({
      host: endpoints.host,
      repository,
      remote,
      state: "unchecked",
      fork,
      licenseHint,
      createdAt,
    });
  }

  async *#rows(table: TableFile, name: TableName, wanted: string[]): AsyncGenerator<TableRow[]> {
    const columns = (await this.#guard(() => table.columnsOf(name))).filter((column) => wanted.includes(column));
    try {
      if (columns.length > 0) yield* table.rows(name, columns);
    } catch (error) {
      throw this.#unreadable(error);
    }
  }

  #guard<Result>(read: () => Promise<Result>): Promise<Result> {
    return read().catch((error: unknown) => {
      throw this.#unreadable(error);
    });
  }

  #unreadable(error: unknown): UsageError {
    return new UsageError(`${this.path} cannot be read as a GitSkills table (${messageOf(error)}). Download it again.`);
  }
}

/** The bytes that git holds, if the text is those or has only lost its byte order mark or its Windows line ends. */
function asCommitted(content: Uint8Array, blob: string): Uint8Array | undefined {
  if (hasBlobId(content, blob)) return content;
  const text = Buffer.from(content).toString();
  const windows = text.replace(/\r?\n/g, "\r\n");
  return [`\ufeff${text}`, windows, `\ufeff${windows}`]
    .map((each) => Buffer.from(each))
    .find((bytes) => hasBlobId(bytes, blob));
}
