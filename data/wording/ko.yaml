itsTranslation:
  phrase:
    key: "의 (?:비공식 )?(?:한국어|한글) ?(?:번역|버전|판)|[을를] (?:한국어|한글)로 번역"
    matches: ["example/skills의 한국어 번역입니다"]
    not: ["영어 버전: example/skills"]
