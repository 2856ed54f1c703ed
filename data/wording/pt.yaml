translationOf:
  phrase:
    key: 'tradução (?:para (?:o )?\S+ )?d[eo]|versão em português d[eo]'
    after: '\b'
    matches: ["Tradução de exemplo/skills"]
    not: ["Uma tradução deste projeto"]
