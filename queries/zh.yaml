version: 1
name: Chinese
phrases:
  - 技能
  - 使用
  - 当用户
rule:
  scripts: [cjk]
  minShare: 0.3
