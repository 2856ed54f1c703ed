# Words that say nothing of what a skill is about, besides those of function-words.yaml. They are no keywords, and a search skips them.
en: >-
  skill skills user users agent agents claude use uses used using usage trigger triggers triggered ask asks asked want wants need needs
  say says mention mentions request requests help helps provide provides include includes including based also such like via etc eg
  other more most new existing specific complete comprehensive full best practices common general related relevant available given make makes
  work works working task tasks step steps overview example examples instructions reference references note notes quick start
  me my we our us its it's so up out over under who why where while whenever even just both either one two first own already
  would could may might been being get gets set run runs covers handles supports invoke invoked activate automatically proactively
  something anything things way ways well explicitly phrases keywords purpose goal core key important output input
de: >-
  nutzer nutzerin benutzer benutzerin verwende verwenden verwendet nutze nutzen genutzt einsetzen aktivieren aktiviert auslösen auslöser
  bitte will möchte möchten willst sagt fragt braucht soll sollen sollte müssen mir mich mein meine meinen man ihr ihre ihren sein seine
  bzw usw etwa zb oder so da hier wo wer welche welcher welches weil damit dazu dabei sobald schon bereits mehr sehr neue neuen neuer neues
  schritt schritte beispiel beispiele übersicht überblick ablauf ziel zweck wichtig hinweis hinweise hilft inklusive inkl basierend anhand diesem geht gibt
ru: >-
  навык навыка навыке навыки скилл скилла скил пользователь пользователя пользователю используй используйте использовать используется использования
  использование применяй просит попросил хочет говорит нужно нужен нужна надо можно триггеры триггер запрос запросы запросах например также либо
  этот этого эти мне мой моя все всех любой любые любых через между шаг шаги пример примеры обзор цель важно помогает включая основе работа работы работе
  сделай сделать какой какие где есть быть чтобы свой своих только уже ещё еще
zh: >-
  技能 用户 用戶 使用者 使用 用于 用於 适用 適用 适用于 触发 觸發 需要 可以 进行 進行 提供 包括 包含 支持 支援 通过 通過 基于 根据 根據 以及 或者 如果 这个 這個 一个 一個
  当用 时使 要求 请求 請求 提到 帮助 幫助 帮我 幫我 相关 相關 示例 範例 步骤 步驟 概述 说明 說明 以下 如何 什么 什麼 怎么 所有 其他 必须 应该 不要 场景 完整 核心 自动 关键
ja: ユーザー スキル 使用 場合 必要 実行 手順 概要 以下
