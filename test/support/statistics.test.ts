import { describe, expect, test } from "vitest";
import { chiSquareTail, clusteredScoreTest, gainInterval } from "../../dist/support/inference.js";
import { kappa, spearman, wilson } from "../../dist/support/statistics.js";

describe("statistics agree with SciPy and statsmodels", () => {
  // binomtest(count, total).proportion_ci(method="wilson")
  test.each([
    [0, 10, 0, 0.27753279986288926],
    [1, 10, 0.017876213095072896, 0.4041500267952385],
    [36, 40, 0.769482247724777, 0.9604204713173935],
    [40, 40, 0.9123783988027133, 1],
    [7, 400, 0.008502291107038097, 0.035677072925558044],
    [1, 1, 0.20654931437723745, 1],
  ])("Wilson for %i of %i", (count, total, low, high) => {
    expect(wilson(count, total)).toMatchObject({ low: expect.closeTo(low, 12), high: expect.closeTo(high, 12) });
  });

  // spearmanr(xs, ys).statistic
  test.each([
    [[1, 2, 3, 4, 5], [5, 6, 7, 8, 7], 0.8207826816681233],
    [[0, 0, 0, 1, 2, 2, 9, 0], [10, 0, 25, 25, 40, 10, 100, 0], 0.7217537410428051],
    [[3, 1, 2, 10], [1, 9, 4, 0.5], -1],
    [[0, 0, 1, 1], [1, 2, 1, 2], 0],
  ])("Spearman for %j and %j", (xs, ys, rho) => expect(spearman(xs, ys)).toBeCloseTo(rho, 12));

  // statsmodels: GEE(hit ~ [stratum +] group, groups=cluster, Binomial).compare_score_test(the same without group)
  test.each([
    [false, 1.9494283645396016, 0.3773001772337252],
    [true, 1.3419378350560547, 0.5112130144950324],
  ])("the clustered score test, with strata: %s", (hasStrata, statistic, p) => {
    const trials = Array.from({ length: 120 }, (_, n) => ({
      hit: (n * n + 3 * (n >> 2)) % 7 < (n % 3 === 0 ? 4 : 2),
      group: "abc"[((n >> 2) + Number(n % 5 === 0)) % 3],
      cluster: String(n >> 2),
      stratum: String(hasStrata && n % 3 === 0),
    }));
    expect(clusteredScoreTest(trials)).toEqual({
      statistic: expect.closeTo(statistic, 8),
      p: expect.closeTo(p, 8),
      degrees: 2,
      clusters: 30,
    });
    expect(clusteredScoreTest(trials.map((trial) => ({ ...trial, hit: false })))).toBeNull();
  });

  // chi2.sf(statistic, degrees)
  test.each([
    [3.841, 1, 0.050013683763956804],
    [0.5, 2, 0.7788007830714049],
    [11, 3, 0.0117258755784214],
    [30, 9, 0.00043872177097947936],
  ])("chi-square of %d with %i degrees", (statistic, degrees, p) =>
    expect(chiSquareTail(statistic, degrees)).toBeCloseTo(p, 10),
  );

  // Agresti and Min's interval for 30 gains and 10 losses in 100 pairs is 0.080 to 0.316 with the normal quantile.
  test("the interval of gains", () => {
    const gains = [...Array(30).fill(1), ...Array(10).fill(-1), ...Array(60).fill(0)];
    expect(gainInterval(gains)).toEqual({ value: 0.2, low: expect.closeTo(0.078, 2), high: expect.closeTo(0.318, 2) });
  });

  // statsmodels: cohens_kappa([[2, 1], [1, 3]])
  test("Cohen's kappa", () => {
    expect(kappa(["aa", "aa", "ab", "ba", "bb", "bb", "bb"].map((pair) => [...pair]))).toBeCloseTo(
      0.4166666666666668,
      12,
    );
  });

  test("what cannot be computed is null", () => {
    expect([wilson(0, 0).rate, spearman([], []), spearman([1, 1], [1, 2])]).toEqual([null, null, null]);
  });
});
