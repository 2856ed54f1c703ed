itsTranslation:
  phrase:
    key: "の(?:非公式)?(?:日本語(?:訳|版|翻訳)|翻訳)|を日本語(?:に翻訳|化)"
    matches: ["example/skills の日本語訳です"]
    not: ["英語版は example/skills"]
