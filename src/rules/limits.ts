import { z } from "zod";

const amount = z.int().positive();
const seconds = z.number().positive().max(86_400);

export const limitsSchema = z.strictObject({
  skillBytes: amount,
  frontmatterBytes: amount,
  packageFiles: amount,
  packageBytes: amount,
  repositoryFiles: amount,
  parseSeconds: seconds,
  gitSeconds: seconds,
  requestSeconds: seconds,
  attempts: amount,
});

export type Limits = z.infer<typeof limitsSchema>;

export const DEFAULT_LIMITS: Limits = {
  skillBytes: 1024 * 1024,
  frontmatterBytes: 64 * 1024,
  packageFiles: 2000,
  packageBytes: 100_000_000,
  repositoryFiles: 500_000,
  parseSeconds: 10,
  gitSeconds: 300,
  requestSeconds: 60,
  attempts: 10,
};
