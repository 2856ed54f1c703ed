translationOf:
  phrase:
    key: 'traducción (?:al \S+ )?del?|versión en español del?'
    after: '(?! est[ea])\b'
    matches: ["Traducción al español de ejemplo/skills"]
    not: ["Una traducción de este proyecto"]
