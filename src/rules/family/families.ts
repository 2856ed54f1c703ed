import { append } from "../../support/collections.js";
import type { Link } from "./links.js";

/** The families of groups of duplicates. A family is named by its least group, and most have only that one. */
export class Families {
  readonly #familyOf = new Map<number, number>();
  readonly #members = new Map<number, number[]>();
  readonly #links = new Map<number, Link[]>();

  of(group: number): number {
    return this.#familyOf.get(group) ?? group;
  }

  groupsWith(group: number): number[] {
    return this.#members.get(this.of(group)) ?? [group];
  }

  /** Returns the groups of each family that has more than one. */
  all(): Iterable<number[]> {
    return this.#members.values();
  }

  linksOf(group: number): Link[] {
    return this.#links.get(group) ?? [];
  }

  /** A link between two members of one family adds nothing, and is not kept. */
  join(link: Link): void {
    const [a, b] = [this.of(link.from), this.of(link.to)];
    if (a === b) return;
    const [kept, absorbed] = [Math.min(a, b), Math.max(a, b)];
    const members = this.groupsWith(kept);
    for (const group of this.groupsWith(absorbed)) {
      members.push(group);
      this.#familyOf.set(group, kept);
    }
    this.#members.delete(absorbed);
    this.#members.set(kept, members);
    for (const group of [link.from, link.to]) append(this.#links, group, link);
  }
}
