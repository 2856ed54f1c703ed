# The commonest phrases of the other built-in languages. Each id starts with its language's code.

ban:
  ja-commercial-use:
    {
      key: "商用利用",
      after: "[^。]{0,10}(?:禁止|不可|できません)",
      matches: [商用利用は禁止です],
      not: [商用利用できます],
    }
  ja-redistribution:
    {
      key: "転載|再配布",
      after: "[^。]{0,8}(?:禁止|禁じ|不可)",
      matches: [無断転載を禁じます],
      not: [再配布は自由です],
    }
  ko-forbidden:
    key: "상업적 (?:이용|사용)|재배포|무단 (?:전재|복제)"
    after: "[^.]{0,12}(?:금지|불가)"
    matches: [재배포 금지]
    not: [재배포 가능]
  es-pt-fr-is-forbidden:
    before: "(?:uso comercial|redistribuci[óo]n|redistribui[çc][ãa]o|usage commercial|redistribution)[^.;]{0,40}"
    key: "prohibid|proibid|interdit"
    matches: [El uso comercial está prohibido, La redistribution est interdite]
    not: [El uso comercial está permitido]
  es-pt-fr-forbidden-to:
    key: "prohibid|proibid|interdit"
    after: "[^.;]{0,40}(?:comercial|commercial|redistribu)"
    matches: [É proibido o uso comercial]
    not: [Prohibido adivinar]
  uk-forbidden:
    before: '(?:комерційн\S{1,10} використання|розповсюдження)[^.;]{0,40}'
    key: "заборонен"
    matches: [Розповсюдження заборонено]
    not: [Розповсюдження дозволено]

rightsReserved:
  es-pt-fr:
    key: "todos los derechos reservados|tous droits réservés|todos os direitos reservados"
    matches: [Tous droits réservés.]
    not: [Places réservées]

thisWork:
  uk: { key: "(?:цей|цього) (?:репозитор|про[еє]кт)", matches: [Цей репозиторій], not: [Цей шрифт] }
  ja: { key: "(?:この|本)(?:スキル|リポジトリ|プロジェクト)", matches: [このスキル], not: [このフォント] }
  ko: { key: "(?:이|본) ?(?:스킬|저장소|프로젝트)", matches: [이 스킬], not: [이 글꼴] }
  es-pt-fr:
    key: '\b(?:est[ea]|ce|cette) (?:skill|repositorio|repositório|proyecto|projeto|habilidad|dépôt|projet|compétence)\b'
    matches: [Este proyecto, Ce dépôt]
    not: [Esta fuente]

termsTitle:
  uk-es-pt-ja-ko: { key: "ліцензія|licen[cç][ia]a?|ライセンス|라이선스", matches: [Licencia, ライセンス], not: [Uso] }

closedValue:
  es-fr-ko:
    { key: "propietari|propriétaire|derechos reservados|droits réservés|독점", matches: [Propriétaire], not: [Libre] }

restricting:
  es-pt-fr-it-pl:
    key: '\b(?:pas|sans|sin|solo|sólo|não|apenas|nie)\b|interdit|prohibid|proibid|vietat|comercia|propietari|propriétaire'
    matches: [sans autorisation]
    not: [par Exemple]
  uk-ja-ko: { key: "заборон|комерц|のみ|不可|금지|상업|독점", matches: [個人利用のみ], not: [サンプル] }

signpost:
  es-pt-fr: { key: '\b(?:voir|ver|consulte|términos|termos|completos|en|em)\b', matches: [Voir], not: [Propriétaire] }
  ja: { key: "完全な|条項|[はを]", matches: [完全な条項は], not: [独占] }
