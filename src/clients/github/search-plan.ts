import { sum } from "../../support/collections.js";

export const PAGE_SIZE = 100;
const LAST_PAGE = 10;
export const QUERY_CAP = PAGE_SIZE * LAST_PAGE;
/** Totals run about a tenth low, so this many means that the cap is probably reached. */
const SPLIT_AT = 900;
const TOTAL_SHORTFALL = 0.9;
/** Each range costs half a page extra, and each that overflows a whole one. This size balances the two. */
const HITS_A_RANGE = 700;
const MIN_BUDGET_A_RANGE = 300;
// File sizes are roughly log-logistic. A wrong guess here costs requests, never hits.
const MEDIAN_BYTES = 6000;
const SIZE_SHAPE = 1.8;

/** File sizes in bytes, both ends included. A null `max` has no end. */
export interface SizeRange {
  min: number;
  max: number | null;
}

export interface PageRequest extends SizeRange {
  page: number;
}

export interface PageSummary extends PageRequest {
  total: number;
  items: number;
  /** Skills that no earlier page of this phrase had listed. */
  fresh: number;
  hasNext: boolean;
  incomplete: boolean;
}

export interface Gap extends SizeRange {
  reason: "max-hits" | "truncated" | "incomplete" | "unavailable";
}

export interface PlanCoverage {
  claimed: number;
  received: number;
  requests: number;
  complete: boolean;
  gaps: Gap[];
}

interface Leaf extends SizeRange {
  claimed: number;
  pages: number;
  open: boolean;
  gap: Gap["reason"] | null;
}

/** Which page of one phrase to ask for next. Replaying the pages received so far restores it after a kill. */
export class SearchPlan {
  #leaves: Leaf[] = [leaf({ min: 0, max: null })];
  #claimed = 0;
  #received = 0;
  #requests = 0;

  constructor(private readonly maxHits: number) {}

  /** How many more hits may be kept. */
  get room(): number {
    return this.maxHits - this.#received;
  }

  next(): PageRequest | null {
    const open = this.room > 0 ? this.#leaves.filter((each) => each.open) : [];
    // Under a budget, the range that has had the least of its due goes next, so that all sizes get their share.
    const due = ({ pages, claimed }: Leaf): number => pages / Math.max(1, claimed);
    const chosen = Number.isFinite(this.maxHits) ? open.toSorted((a, b) => due(a) - due(b))[0] : open[0];
    return chosen ? { min: chosen.min, max: chosen.max, page: chosen.pages + 1 } : null;
  }

  record(page: PageSummary): void {
    const current = this.#leafAt(page);
    if (this.#requests++ === 0) this.#claimed = page.total;
    const isTrimmed = page.fresh >= this.room && page.items > page.fresh;
    this.#received += page.fresh;
    Object.assign(current, { claimed: page.total, pages: page.page });
    if (page.incomplete) current.gap = "incomplete";

    const isFull = page.items >= PAGE_SIZE || (page.incomplete && page.total > page.page * PAGE_SIZE);
    const overflows = meetsCap(page, isFull);
    const parts = this.#partsFor(page, overflows);
    if (page.items === 0 && page.page === 1) {
      // Whatever the page claims, smaller ranges or later pages would only list nothing again.
      current.open = false;
    } else if (parts > 1) {
      this.#leaves = this.#leaves.flatMap((each) => (each === current ? splitRange(current, parts).map(leaf) : each));
    } else if (overflows) {
      Object.assign(current, { open: false, gap: this.maxHits > QUERY_CAP ? "truncated" : "max-hits" });
    } else {
      current.open = page.page < LAST_PAGE && (isFull || page.hasNext || isTrimmed);
    }
  }

  /** How many ranges the range of this page should be cut into. One means that it stays whole. */
  #partsFor({ min, max, page, total }: PageSummary, overflows: boolean): number {
    if (this.maxHits <= QUERY_CAP || min === max) return 1;
    const affordable = Math.floor(this.maxHits / MIN_BUDGET_A_RANGE) - this.#leaves.length + 1;
    const willOverflow = page === 1 && total >= SPLIT_AT && affordable > 1;
    if (!overflows && !willOverflow) return 1;
    return Math.max(2, Math.min(affordable, Math.ceil(total / TOTAL_SHORTFALL / HITS_A_RANGE)));
  }

  /** Gives up on the range of a page that could not be had. */
  abandon(request: PageRequest): void {
    Object.assign(this.#leafAt(request), { open: false, gap: "unavailable" });
  }

  /** An estimate of the requests still to come. */
  requestsLeft(): number {
    const pagesLeft = ({ pages, claimed }: Leaf): number =>
      Math.max(1, Math.ceil((pages === 0 ? HITS_A_RANGE : claimed / TOTAL_SHORTFALL) / PAGE_SIZE) - pages);
    const wanted = sum(this.#leaves.filter((each) => each.open).map(pagesLeft));
    return Math.min(wanted, Math.ceil(this.room / PAGE_SIZE));
  }

  coverage(): PlanCoverage {
    const gaps = this.#leaves.flatMap(({ min, max, open, gap }) =>
      open || gap ? [{ min, max, reason: gap ?? ("max-hits" as const) }] : [],
    );
    return {
      claimed: this.#claimed,
      received: this.#received,
      requests: this.#requests,
      complete: gaps.length === 0,
      gaps,
    };
  }

  #leafAt({ min, max }: SizeRange): Leaf {
    const found = this.#leaves.find((each) => each.min === min && each.max === max);
    if (!found) throw new RangeError(`The plan has no range ${min}..${max}`);
    return found;
  }
}

/** Cuts a range into parts that should hold equally many files, which makes the cuts roughly geometric. */
export function splitRange({ min, max }: SizeRange, parts: number): SizeRange[] {
  const shareBelow = (size: number): number => 1 / (1 + (MEDIAN_BYTES / size) ** SIZE_SHAPE);
  const [low, high] = [shareBelow(min), max === null ? 1 : shareBelow(max + 1)];
  const ranges: SizeRange[] = [];
  let start = min;
  for (let part = 1; part < parts && start !== max; part++) {
    const share = low + ((high - low) * part) / parts;
    const guess = Math.round(MEDIAN_BYTES * (share / (1 - share)) ** (1 / SIZE_SHAPE)) - 1;
    const end = Math.max(start, Math.min(guess, max === null ? 4 * (start + MEDIAN_BYTES) : max - 1));
    ranges.push({ min: start, max: end });
    start = end + 1;
  }
  return [...ranges, { min: start, max }];
}

/** A page can fall short of 100 items, so a listing that ends below its own total has met the cap too. */
function meetsCap({ page, hasNext, total }: PageSummary, isFull: boolean): boolean {
  if (page === LAST_PAGE) return isFull || total > QUERY_CAP;
  return page > 1 && !isFull && !hasNext && total > QUERY_CAP;
}

function leaf({ min, max }: SizeRange): Leaf {
  return { min, max, claimed: 0, pages: 0, open: true, gap: null };
}

/** What listing a phrase should cost, from the total that its first page claims. */
export function estimateCrawl(claimed: number, maxHits: number): { hits: number; requests: number } {
  const hits = Math.min(maxHits, Math.round(claimed / TOTAL_SHORTFALL));
  const ranges = hits > QUERY_CAP ? Math.ceil(hits / HITS_A_RANGE) : 0;
  return { hits, requests: Math.max(1, Math.ceil(hits / PAGE_SIZE)) + ranges };
}
