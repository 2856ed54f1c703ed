version: 1
name: German
phrases:
  - verwende
  - wenn der Benutzer
  - Anleitung
rule:
  scripts: [latin]
  minShare: 0.8
  minFunctionWords: 0.04
  letters: äöüß
