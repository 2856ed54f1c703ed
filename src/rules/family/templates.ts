import type { Outline } from "./outline.js";

/** Fewer headings than this, such as "Overview", "Usage" and "Examples", are what any author might write. */
const MIN_HEADINGS = 4;
const MIN_SKILLS = 4;

/** Finds the templates: the lists of headings that many skills with different names have, word for word. */
export class Templates {
  /** Most lists occur once, so those keep only a name and no set. */
  readonly #names = new Map<number, number | Set<number>>();

  add({ headings, headingCount, name }: Outline): void {
    if (headingCount < MIN_HEADINGS) return;
    const known = this.#names.get(headings) ?? name;
    if (known === name) this.#names.set(headings, name);
    else if (typeof known === "number") this.#names.set(headings, new Set([known, name]));
    else if (known.size < MIN_SKILLS) known.add(name);
  }

  of({ headings }: Pick<Outline, "headings">): number | null {
    const names = this.#names.get(headings);
    return typeof names === "object" && names.size >= MIN_SKILLS ? headings : null;
  }
}
