declare module "jstat" {
  interface Distribution {
    cdf(value: number, degrees: number): number;
    inv(probability: number, degrees: number): number;
  }
  const jStat: {
    chisquare: Distribution;
    studentt: Distribution;
    binomial: { cdf(hits: number, trials: number, chance: number): number };
  };
  export default jStat;
}
