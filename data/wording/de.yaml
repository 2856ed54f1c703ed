# Phrases in German.

ban:
  commercial-use-forbidden:
    key: "(?:kommerzielle|gewerbliche) (?:nutzung|verwendung)"
    after: "[^.;]{0,60}(?:untersagt|verboten|nicht (?:gestattet|erlaubt)|nur mit)"
    matches: [Die kommerzielle Nutzung ist untersagt]
    not: [Die kommerzielle Nutzung ist erlaubt]
  no-commercial-use:
    key: "keine (?:kommerzielle|gewerbliche|weitergabe)"
    matches: [Keine Weitergabe]
    not: [Keine Gewähr]
  passing-on-forbidden:
    key: "weitergabe|vervielfältigung|weiterverbreitung"
    after: "[^.;]{0,60}(?:untersagt|verboten|nicht (?:gestattet|erlaubt))"
    matches: [Vervielfältigung ist nicht gestattet]
    not: [Weitergabe ist erwünscht]
  must-not-be-copied:
    before: "(?:darf|dürfen)[^.;]{0,40}nicht[^.;]{0,40}"
    key: "weitergegeben|kopiert|verbreitet|kommerziell"
    matches: [Dieser Skill darf nicht kopiert werden]
    not: [Dieser Skill darf kopiert werden]
  private-use-only:
    before: "nur (?:für den|zum|zur) "
    key: "(?:privaten|persönlichen|internen) (?:gebrauch|nutzung|verwendung)"
    matches: [Nur zur internen Verwendung]
    not: [Auch zur internen Verwendung]
  is-proprietary:
    before: "(?:ist|sind) "
    key: "proprietär"
    matches: [Dieses Werk ist proprietär]
    not: [Es liest proprietäre Formate]

nonCommercial:
  non-commercial:
    key: "nicht[- ]?kommerziell"
    matches: [für nicht-kommerzielle Zwecke]
    not: [für kommerzielle Zwecke]

rightsReserved:
  all-rights-reserved:
    { key: "alle rechte vorbehalten", matches: [Alle Rechte vorbehalten.], not: [Änderungen vorbehalten] }

thisWork:
  this-skill:
    key: '\b(?:diese[rsnm]?|unsere?) (?:skills?|repo\w*|projekts?|werks?|inhalte?|materialien|sammlung)\b'
    matches: [Dieser Skill]
    not: [Diese Schrift]

itsJob:
  use-this-skill:
    key: '(?:verwende|nutze) diesen|(?:prüft|erkennt|erklärt|findet|hilft)\b'
    matches: [Dieser Skill prüft Lizenzen]
    not: [Dieser Skill ist proprietär]

conditional:
  if:
    {
      key: '^\W*(?:wenn|falls|prüfe)(?![a-zäöü])',
      matches: [Falls es proprietär ist],
      not: [Fallstudien sind proprietär],
    }

somethingElse:
  parts-of-others: { key: '\bdritt|\bmarken?\b|schrift', matches: [Inhalte Dritter], not: [Dieser Skill] }

termsTitle:
  licence: { key: "lizenz|urheberrecht|nutzungsbedingungen|rechtliches", matches: [Lizenz], not: [Nutzung] }

titleJoiner:
  and: { key: "und", matches: [und], not: [oder] }

restrictionsTitle:
  usage-restrictions:
    { key: "^nutzungs(?:ein|be)schränkungen$", matches: [Nutzungsbeschränkungen], not: [Beschränkungen] }

clauseTitle:
  restrictions: { key: "schränkung|kommerziell", matches: [Einschränkungen], not: [Danksagung] }

noticeForm:
  label: { key: '^\W*(?:lizenz ?:|nur für den privaten)', matches: ["Lizenz: privat"], not: [Die Lizenz prüfen] }

closedValue:
  forbidden:
    { key: "proprietär|rechte vorbehalten|verboten|untersagt|vertraulich", matches: [Vertraulich], not: [Frei] }

restricting:
  conditions:
    key: '\b(?:nicht|nur|keine?|ohne)\b|verbot|untersag|kommerziell|gewerblich|proprietär|vertraulich|genehmigung'
    matches: [nur mit Genehmigung]
    not: [von Beispiel]

credit:
  label: { key: "^(?:urheber|autor|basiert auf)", matches: ["Urheber: Beispiel"], not: [Frage den Urheber] }

namesAUse:
  use: { key: "nutzung|zwecke", matches: [Lehrzwecke], not: [Werkzeuge] }

choice:
  choose:
    key: 'doppelt lizenziert|dual[- ]?lizen|doppellizenz|wählen sie|nach (?:ihrer|deiner|eigener) wahl|\bentweder\b'
    matches: ["Wählen Sie MIT ODER Apache"]
    not: ["MIT und Apache"]
  either: { key: '\bwahlweise\b', matches: [wahlweise MIT], not: [MIT und Apache] }

signpost:
  see:
    key: '\b(?:siehe|vollständigen?|bedingungen|lizenzbedingungen|die|der|datei)\b'
    matches: [Siehe Datei]
    not: [Vertraulich]

placeholder:
  replace-this:
    key: '\bhier (?:die |eine )?beschreibung|\bersetze (?:diese|dies\b)'
    matches: [Hier die Beschreibung einfügen]
    not: [Schreibt eine Beschreibung]

retired:
  has-moved:
    key: '\bdiese[rs]? (?:skill|datei)\b[^.\n]{0,60}(?:verschoben|umbenannt|veraltet|ersetzt|umgezogen|eingestellt)|^\W*(?:veraltet|verschoben)\b'
    matches: [Dieser Skill wurde umbenannt]
    not: [Dieser Skill benennt Dateien um]

elsewhere:
  instead: { key: "stattdessen|nach ", matches: [Nutze stattdessen tidy], not: [Er ist weg] }

defers:
  read-and-follow:
    key: '\b(?:lies|lade)\b[^\n]{0,200}folge|kanonisch'
    matches: [Lies die Datei und folge ihr]
    not: [Lies die Datei]

scopeWord:
  common:
    before: "^"
    key: "die|der|das|den|dem|obige|oben|gilt|gelten|für|steht|stehen|unter|sind|ist|lizenz|lizenziert|programmcode|quellcode|inhalte|texte|dokumentation|hinweis|deckt|ab"
    after: "$"
    matches: ["Inhalte"]
    not: ["Lehrzwecke"]

takenFrom:
  verb:
    key: 'übernommen (?:von|aus)|übersetz\w+ (?:von|aus)|adaptiert (?:von|nach|aus)|ursprünglich von|originalautor'
    matches: ["Übernommen aus beispiel/skills"]
    not: ["Angeregt von Beispiel"]

sourceLabel:
  label:
    before: '^\W*'
    key: "quelle|basiert auf|basierend auf"
    matches: ["Quelle: beispiel/skills"]
    not: ["Prüfe die Quelle"]

creditsTitle:
  title:
    key: "quellen|herkunft|drittanbieter"
    matches: ["Quellen"]
    not: ["Installation"]

gathers:
  from-others:
    key: 'aus (?:verschiedenen|öffentlichen) (?:quellen|repositor\w+) (?:gesammelt|zusammengetragen)'
    matches: ["Aus verschiedenen Quellen gesammelt"]
    not: ["Von uns geschrieben"]

harmless:
  any-use:
    key: '\b(?:privat\w* (?:und|oder|wie) kommerziell\w*|kommerziell\w* (?:und|oder|wie) privat\w*|auch kommerziell)\b'
    matches: [privat und kommerziell]
    not: [nur privat]
  no-warranty:
    key: '\bohne (?:jede )?(?:gewähr(?:leistung)?|garantie)|\bkeine rechtsberatung\b|\bauf eigene gefahr\b'
    matches: [ohne Gewähr]
    not: [ohne Erlaubnis]

translationOf:
  phrase:
    key: "(?:übersetzung|deutsche (?:fassung|version|ausgabe)) (?:von|des|der)|übersetzt aus"
    after: "(?! diese)"
    matches: ["Übersetzung von beispiel/skills"]
    not: ["Eine Übersetzung gibt es hier"]
