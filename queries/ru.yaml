version: 1
name: Russian
phrases:
  - навык
  - используй
  - когда пользователь
rule:
  scripts: [cyrillic]
  minShare: 0.5
