translationOf:
  phrase:
    key: "traduction (?:française )?d(?:e|u)|version française d(?:e|u)"
    after: '(?! ce)\b'
    matches: ["Traduction française de exemple/skills"]
    not: ["Une traduction de ce projet"]
