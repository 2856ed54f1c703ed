version: 1
name: English
phrases:
  - Use this skill when
  - Instructions
  - Workflow
rule:
  scripts: [latin]
  minShare: 0.8
