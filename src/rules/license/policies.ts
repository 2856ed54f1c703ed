// Apart from the rules, so that the command line can list these without loading the SPDX tables.
export const POLICIES = ["open", "permissive"] as const;
export type Policy = (typeof POLICIES)[number];
