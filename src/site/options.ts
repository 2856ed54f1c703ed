import { z } from "zod";
import type { ModelOptions } from "../execution/model/options.js";
import type { RunnerOptions } from "../scan/runners.js";

export const DEFAULT_SERVICE_DIR = "service";
export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

const count = z.int().positive();
const amount = z.number().positive();
export const serviceLimits = z.strictObject({
  repositoryMegabytes: amount.default(300),
  skillsPerSubmission: count.default(10),
  skillsListed: count.default(500),
  submissionsPerHour: count.default(20),
  lookupsPerHour: count.default(30),
  rechecksPerHour: count.default(20),
  queuedJobs: count.default(100),
  evaluationSeconds: amount.max(86_400).default(600),
  bodyBytes: count.default(20_000),
  requestSeconds: amount.default(30),
  connections: count.default(512),
  idleHours: amount.default(6),
  repositories: count.default(40),
});
export type ServiceLimits = z.output<typeof serviceLimits>;

export interface ServeOptions extends ModelOptions, Omit<RunnerOptions, "cold"> {
  dir?: string | undefined;
  host?: string | undefined;
  /** 0 takes any free port. */
  port?: number | undefined;
  /** Names or YAML files. The default is what is installed, or what a queue's workers have. */
  engines?: string[] | undefined;
  /** Skills that are checked at once. */
  jobs?: number | undefined;
  sample?: boolean | undefined;
  limits?: Partial<ServiceLimits> | undefined;
  /** Addresses or ranges whose X-Forwarded-For is believed. */
  trustProxy?: string[] | undefined;
  /** Where authors ask for removal. */
  contact?: string | undefined;
  /** The site's address from outside, for badges. */
  publicUrl?: string | undefined;
  /** Tokens a day for live results. They are not run without this and a model. */
  budget?: number | undefined;
  log?: ((line: string) => void) | undefined;
  /** The clock, in milliseconds. */
  now?: (() => number) | undefined;
}

export interface Server {
  url: string;
  /** Jobs that are running go back into the queue. */
  close: () => Promise<void>;
}
