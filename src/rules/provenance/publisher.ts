import { posix } from "node:path";
import { z } from "zod";
import { lazy } from "../../support/collections.js";
import { tryParseJson } from "../../support/validate.js";
import { isPlainLicense, isReadme } from "../file-kinds.js";
import { ownerOf } from "../identity.js";
import type { EvidenceReader } from "../license/evidence-reader.js";
import { fileAt } from "../license/files.js";
import type { Folders, TreeFile } from "../tree-file.js";
import { wording } from "../wording.js";
import { forkedFrom, translatedFrom } from "./credits.js";
import { holdersIn, isOfAnotherOwner, isRepository, isSameParty, repositoriesIn, slugOf } from "./names.js";
import type { Provenance } from "./provenance.js";

export const MANIFESTS = ["package.json", ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"];
export const KNOWN_PUBLISHER = wording("knownPublisher");
const MAX_FILES_A_KIND = 8;
const INSTALL_LINE = /\b(?:git clone|skills add|marketplace add|plugin (?:add|install))\b/i;

const party = z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]).catch("");
const manifestParties = z.object({ author: party, owner: party });

/** What the root of a repository says about who publishes it, and about where the whole of it came from. */
export class Publisher {
  readonly readmes = lazy(() => filesNamed(".", isReadme, this.folders));
  /** The holders that the licence at the root names. */
  readonly holders = lazy(() =>
    filesNamed(".", isPlainLicense, this.folders).flatMap((file) => holdersIn(this.documents.text(file))),
  );
  /** Its account's name, and then those that its licence and its manifests give. */
  readonly names = lazy(() => {
    const parties = filesAt(".", MANIFESTS, this.folders).flatMap((file) =>
      Object.values(manifestParties.safeParse(tryParseJson(this.documents.text(file))).data ?? {}),
    );
    return [ownerOf(this.repository), ...this.holders(), ...parties].filter(Boolean);
  });
  /** In a fork, strangers made the first commits, the owner came later, and the licence is not in her name. */
  readonly founders = lazy(() => {
    const at = this.committers.findIndex((each) => this.isOwner(each));
    const owner = this.committers[at];
    if (!owner || this.holders().some((each) => this.mayBeOwner(each))) return [];
    const mail = owner.slice(owner.indexOf("<"));
    return this.committers.slice(0, at).filter((each) => !each.endsWith(mail) && !this.mayBeOwner(each));
  });
  /** The provenance of its skills, if the repository is a translation or a fork of another. */
  readonly source = lazy(() => this.#readSource());

  constructor(
    readonly repository: string,
    private readonly folders: Folders,
    private readonly committers: string[],
    private readonly documents: EvidenceReader,
  ) {}

  isOwner(name: string): boolean {
    return isSameParty(name, ownerOf(this.repository));
  }

  /** A person may write her name in several ways, so one long word in common is enough for a doubt. */
  mayBeOwner(name: string): boolean {
    const account = slugOf(ownerOf(this.repository));
    return (
      this.isOwner(name) ||
      slugOf(name)
        .split("-")
        .some((word) => word.length > 4 && account.includes(word))
    );
  }

  /** A project may sign its skills with its own name. A repository that is merely named after an author is not that author. */
  isHost(name: string): boolean {
    const project = slugOf(name).replace(/-(?:team|contributors|authors|project)$/, "");
    const isProject = project === slugOf(posix.basename(this.repository)) && !KNOWN_PUBLISHER().test(name);
    return isProject || this.names().some((host) => isSameParty(name, host));
  }

  isForeign(source: string): boolean {
    if (!isOfAnotherOwner(source, this.repository)) return false;
    // An author's repository may have moved to an organisation that the licence names.
    return !isRepository(source) || !this.names().some((host) => slugOf(host) === slugOf(ownerOf(source)));
  }

  #readSource(): Provenance | undefined {
    for (const file of this.readmes()) {
      const { path } = file;
      const text = this.documents.text(file);
      const translated = translatedFrom(text, this.repository).find((each) => this.isForeign(each));
      const evidence = [{ sign: "says-translation", path }];
      if (translated) return { kind: "derived", evidence, upstream: translated, relation: "translation" };
      const upstream =
        forkedFrom(text).find((each) => isOfAnotherOwner(each, this.repository)) ?? this.#presentedAs(text);
      const author = this.holders().find((holder) => !this.isOwner(holder));
      if (upstream) return { kind: "borrowed", evidence: [{ sign: "fork", path }], upstream, author };
    }
    return undefined;
  }

  /** A clone keeps its original's licence, and a README that gives the original's address and never its own. */
  #presentedAs(readme: string): string | undefined {
    const holders = this.holders();
    if (readme.toLowerCase().includes(this.repository.toLowerCase()) || holders.some((each) => this.mayBeOwner(each)))
      return undefined;
    const name = posix.basename(this.repository).toLowerCase();
    const installed = readme.split("\n").flatMap((line) => (INSTALL_LINE.test(line) ? repositoriesIn(line) : []));
    return repositoriesIn(readme).find((other) => {
      const isNamesake = posix.basename(other).toLowerCase() === name;
      const isHolders = holders.some((holder) => isSameParty(holder, ownerOf(other)));
      const hasCommitted = this.committers.some((each) => isSameParty(each, ownerOf(other)));
      // An owner of whom nothing else is seen may be a placeholder, such as "your-name".
      const isThis = isNamesake ? isHolders || hasCommitted : isHolders && installed.includes(other);
      return isThis && isOfAnotherOwner(other, this.repository);
    });
  }
}

export function filesNamed(folder: string, isWanted: (path: string) => boolean, folders: Folders): TreeFile[] {
  return (folders.get(folder) ?? []).filter(({ path }) => isWanted(path)).slice(0, MAX_FILES_A_KIND);
}

export function filesAt(folder: string, paths: string[], folders: Folders): TreeFile[] {
  return paths.flatMap((path) => fileAt(posix.join(folder, path), folders) ?? []);
}
