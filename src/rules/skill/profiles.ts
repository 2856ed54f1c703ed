/** `skillverdict` applies the published language and eligibility rules alone. */
export const PROFILES = ["default", "skillverdict"] as const;
export type Profile = (typeof PROFILES)[number];
