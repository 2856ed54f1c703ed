# Phrases in English. docs/architecture.md says how to add one.

ban:
  no-one-may-copy:
    before: '\b(?:(?:nobody|no one) (?:may|is (?:allowed|permitted) to)|not (?:allowed|permitted|authori[sz]ed) to|(?:forbidden|prohibited) to) (?:re-?)?'
    key: "copy|distribute|reproduce|share|publish|sell"
    after: '\b'
    matches: ["You are not allowed to copy this skill", "Nobody may share it"]
    not: ["You are allowed to copy it"]
  may-not-be-passed-on:
    before: '\b(?:may|must|shall|can) ?(?:not|never) be (?:\w+,? ){0,3}?'
    key: "passed on|duplicated|published|disclosed|forwarded|sublicensed|given to|transferred"
    matches: ["This skill may not be passed on"]
    not: ["It may be passed on"]
  is-not-to-be:
    before: '\b(?:not|never) (?:to be|for) (?:\w+ ){0,2}?(?:re-?)?'
    key: "distribut|reproduc|copied|copying|shared|sharing|published|passed on|duplicated"
    matches: ["This skill is not to be distributed", "Not for public distribution"]
    not: ["It is not a distributed system"]
  not-to-be-passed-on:
    before: '\b(?:(?:may|must|shall|can|should) ?(?:not|never)|not (?:for|to be|allowed|permitted|licensed)|no)\b[^.;]{0,40}\b'
    key: "redistribut|republish|resell|resale|resold|be (?:copied|sold|shared|distributed|reproduced)|commercial(?:ly| use| purpos)"
    matches:
      [This skill may not be redistributed, It must never be copied, No part may be reproduced, Not for commercial use]
    not: [It may be redistributed freely, Do not guess. It can be copied]
  do-not-copy:
    key: "(?:do|may|must) not (?:copy|(?:re)?distribute|reproduce|share|(?:re)?sell)"
    before: '\b'
    after: ',| or | and | this (?:skill|work|repo)\w*(?! (?:to|into) )\b| without|\.?$'
    matches: [Do not copy or sell, You may not share this skill, Do not distribute.]
    not: [Do not copy the header row, Do not copy this skill into your home folder]
  use-is-prohibited:
    before: '\b'
    key: "commercial (?:use|purposes?)|redistribution|distribution|copying|reproduction|resale"
    after: '\b[^.;]{0,60}\b(?:prohibited|forbidden|banned|not (?:allowed|permitted)|requires? (?:a|an|prior|written|explicit|separate|permission))'
    matches: [Commercial use is prohibited, Redistribution requires written permission]
    not: [Commercial use is welcome]
  personal-use-only:
    before: '\b(?:personal|private|internal)(?:,? \w+){0,3} '
    key: "(?:use|purposes?|study) only"
    after: '\b'
    matches: [For personal use only, "Internal, unpaid use only"]
    not: [For personal use and for work]
  # "For educational purposes only" is a common disclaimer of liability, and withholds nothing.
  research-use-only:
    before: '\b(?:educational|research|academic) '
    key: "use only"
    after: '\b'
    matches: [Research use only]
    not: [For educational purposes only]
  only-for-personal-use:
    before: '\b'
    key: "only for (?:personal|private|internal)"
    after: '\b'
    matches: [It is only for internal teams]
    not: [It is only for large files]
  is-proprietary:
    before: '\b(?:is|are|remains?) (?:strictly )?'
    key: "proprietary|confidential|closed[- ]source|source[- ]available|not open[- ]source"
    after: '\b'
    matches: [This work is proprietary, These prompts are not open source]
    not: [It reads proprietary formats]
  proprietary-alone:
    before: '^\W*'
    key: "proprietary"
    after: '(?: and confidential| licen[cs]e)?\W*$'
    matches: [Proprietary and confidential.]
    not: [Proprietary formats are skipped]

nonCommercial:
  non-commercial:
    key: "non-?commercial|polyform|commons clause"
    matches: [for noncommercial ends, MIT with the Commons Clause]
    not: [for commercial ends]
  creative-commons:
    before: '\b'
    key: "cc[- ]by[- ]n[cd]|by-n[cd]"
    after: '\b'
    matches: [CC BY-NC 4.0, licenses/by-nd/4.0]
    not: [CC BY-SA 4.0]

rightsReserved:
  all-rights-reserved:
    key: "all rights reserved"
    matches: [© 2026. All Rights Reserved.]
    not: [Some rights reserved]

thisWork:
  this-skill:
    key: '\b(?:this|these|our) (?:\w+ )?(?:skills?|repo(?:sitory)?|project|work|plugin|collection|software|materials?|prompts?)\b'
    matches: [This skill, our whole collection]
    not: [the skill of the user, this dependency]
  everything-here:
    key: '\beverything (?:here|in this|under)\b|\ball (?:skills|contents?) (?:here|in this)\b'
    matches: [Everything in this folder, All content here]
    not: [Everything you find]

itsJob:
  use-this-skill:
    key: '\b(?:use|run|invoke|load) th(?:is|ese) skill'
    matches: [Use this skill to find what may not be redistributed]
    not: [Nobody may sell this skill]
  skill-checks:
    before: '\bskills? (?:\w+ )?'
    key: "helps?|checks?|flags?|finds?|detects?|reviews?|scans?|audits?|explains?|covers?|reports?|lists?|warns?|uses?|wraps?|calls?|tells?|identif|ensures?|verif|shows?|answers?"
    matches: [This skill flags non-commercial packages]
    not: [This skill is non-commercial]

conditional:
  if:
    key: '^\W*(?:if|when|whether|check|flag|ask|warn|verify|e\.g|for example|example)(?![a-zäöü])|\?\s*$'
    matches: [If it is proprietary then stop, "Is this work proprietary?"]
    not: [Checklists here are proprietary]

somethingElse:
  parts-of-others:
    key: '\b(?:logos?|trademarks?|brand\w*|fonts?|icons?|images?|artwork|photos?|screenshots?|third[- ]party|dependenc\w+|data ?sets?|weights|models?|upstream)\b'
    matches: [The logo may not be redistributed]
    not: [The skill may not be redistributed]

permits:
  both-uses:
    key: '\bcommercial (?:and|or) non-?commercial|non-?commercial (?:and|or) commercial'
    matches: [for commercial and non-commercial use]
    not: [for non-commercial use]
  no-limits:
    key: '\bno (?:\w+ )?(?:restrictions?|limits?)\b|\bnot (?:only|just|limited|required)\b'
    matches: [There are no restrictions on commercial use]
    not: [No commercial use]

commercialOffer:
  commercial-licence:
    key: "commercial licen|requires? a"
    matches: [Closed products need a commercial licence]
    not: [Commercial use is forbidden]

refersBack:
  these:
    key: '^\W*(?:these|they|those)\b'
    matches: [These are source-available]
    not: [All of these]

termsTitle:
  licence:
    key: "licen[cs](?:e|ing)|copyright|legal|terms|usage terms|terms of use|disclaimer|notice|rights|attribution|credits"
    matches: [License, Terms of Use]
    not: [Usage]

titleJoiner:
  and:
    key: "and|&|/"
    matches: [and, "&"]
    not: [of]

restrictionsTitle:
  usage-restrictions:
    key: "^(?:usage restrictions|restrictions (?:on|of) use)$"
    matches: [Usage Restrictions]
    not: [Size restrictions]

clauseTitle:
  restrictions:
    key: "restrictions?|limitations?|conditions|commercial|prohibited|not (?:allowed|permitted)|compliance"
    matches: [Restrictions, What is not allowed]
    not: [Thanks]

noticeForm:
  copyright-line:
    key: '^\W*(?:©|\(c\)|copyright\b|licen[cs]ed? ?(?::|under))'
    matches: [© 2026 Example, "License: non-commercial"]
    not: [Read the copyright line]
  bare-limit:
    key: '^\W*(?:for (?:personal|internal|educational)\b|(?:personal|internal) use only|proprietary and confidential)'
    matches: [For internal use only]
    not: [Mark it for internal use only]

closedValue:
  proprietary:
    key: 'proprietar|confidential|unlicensed|\beula\b|closed[- ]source|source[- ]available|^(?:commercial|private|internal|restricted)\b'
    matches: [Proprietary, UNLICENSED, Internal]
    not: [Unlicense, MIT]
  limited-use:
    key: 'non-?commercial|\bnc\b|commons clause|\b(?:internal|personal|private|research|educational|evaluation)(?: use)? only|prohibit|forbid'
    matches: [Evaluation only, CC NC]
    not: [Free for research and industry]
  no-copying:
    key: '\b(?:not|no)\b.{0,30}(?:cop[yi]|distribut|commercial|permitted|allowed|shar[ei])'
    matches: [Do not share]
    not: [Share alike]

restricting:
  conditions:
    key: '\b(?:not|no|non|never|only|unless|except\w*|without|must|cannot|shall|require[sd]?|subject to|provided that)\b'
    matches: [except the docs, Users must register]
    not: [Based on a notebook]
  bans:
    key: '\b(?:prohibit|forbid|restrict|exclu[ds]|proprietar|confidential|commerci|noncommerc|resell|resale|permission|consent)'
    matches: [by permission]
    not: [by Example Ltd]
  money-and-privacy:
    key: '\b(?:sell\w*|sale|paid|fees?|royalt\w+|internal|private|personal use|closed|eula|unlicensed|banned|commons clause)\b'
    matches: [for a fee]
    not: [for a feed]

copyright:
  copyright-line:
    key: '^(?:portions? |parts |original |modifications )?(?:copyright(?! (?:notice|holder|owner|licen|law|and))|\(c\)|©)|copyright (?:\(c\)|©|\d{4})'
    matches: [Portions Copyright Example, Docs copyright 2026]
    not: [Copyright law applies]

credit:
  label:
    key: '^(?:authors?|maintainers?|contributors?|contact|e-?mail|website|homepage|source|upstream|project|credits?|originally)\b'
    matches: ["Author: Example"]
    not: [Ask the author]
  based-on:
    key: '\b(?:based on|derived from|adapted from|adaptation of|translat\w+ (?:of|from)|forked from|fork of|inspired by|ported from)\b'
    matches: [Based on Example]
    not: [Based in Example]
  made-by:
    key: '\b(?:created|written|developed|maintained|authored|made|built|drawn|designed|illustrated|photographed|contributed)(?: with \S+)? by\b|^(?:icons?|logos?|artwork|illustrations?|photos?|images?|fonts?|emojis?) (?:by|from|courtesy of)\b|\bderives? from\b|\bthanks to\b'
    matches: [Written by Example]
    not: [Used by Example]

namesAUse:
  use:
    key: '\b(?:us(?:e|age)|purposes?|educational|academic|personal|trial|evaluation|demo|modified|amended|except)\b|\bfor (?:research|study|students|non)'
    matches: [Academic Edition]
    not: [Example Toolkit]

choice:
  either:
    key: '\b(?:either|dual[- ]licen[cs]ed|at your (?:option|choice|discretion)|your choice|choose)\b'
    matches: [MIT or Apache-2.0 at your option]
    not: [MIT and Apache-2.0]

signpost:
  see:
    key: '\b(?:see|refer|to|in|at|the|of|for|has|have|contains?|is|are|file|complete|full|terms|text|details?|more|information)\b'
    matches: [Complete terms in]
    not: [Proprietary]
  bundled:
    key: '\b(?:and conditions|licen[cs]e|bundled|included|accompanying|please|this|root|repo|repository|project|top-level|folder)\b'
    matches: [accompanying]
    not: [restricted]

repositoryRoot:
  root:
    key: '\b(?:root|repo|repository|project|top-level)\b'
    matches: [See LICENSE in the repository]
    not: [See LICENSE.txt]

placeholder:
  replace-this:
    key: '\breplace (?:this|me|with)\b|\(fill (?:me |this )?in\)|\bfill (?:me|this) in\b|^\W*(?:todo|tbd)\b\s*(?:[:\]-]|$)|^\s*[<[{].*[>\]}]\s*$'
    matches: [Replace with a description, "TODO: describe", <description>]
    not: [Todo lists for teams]
  describe-it:
    key: '^(?:an? )?(?:(?:brief|short|clear|one[- ]\w+),? )*description of what (?:this|the|your) skill|^(?:describe )?what (?:this|the|your) skill does'
    matches: [A brief description of what this skill does]
    not: [Writes a description of what the code does]

retired:
  has-moved:
    key: '\b(?:this|the) (?:skill|file|command)\b[^.\n]{0,40}\b(?:moved|renamed|retired|deprecated|superseded|replaced|merged|no longer)'
    matches: [This skill has moved]
    not: [This skill moves files]
  deprecated:
    key: '^\W*(?:deprecated|moved|retired|renamed|superseded|obsolete)\b(?:\W*$|[.:—–-]| - | —| to | by | in favou?r)'
    matches: ["Deprecated: use tidy"]
    not: [Deprecated calls are listed]

elsewhere:
  instead:
    key: '\binstead\b|\b(?:moved|renamed|merged|replaced|superseded) (?:to|into|by)\b|\bnow (?:lives|at|in|called)\b|`/?[\w:./-]+`|https?:|\]\('
    matches: [Use tidy instead, "See `/tidy`"]
    not: [It is gone]

defers:
  wrapper:
    key: '\b(?:wrapper|shim|alias|pointer|stub|forward(?:s|er)|delegates|canonical|source of truth)\b'
    matches: [A thin wrapper]
    not: [Wrap the parcel]
  read-and-follow:
    key: '\b(?:read|load|open|see)\b[^\n]{0,200}\bfollow\b|\bfollow (?:the |all )?(?:\w+ )?instructions (?:in|at|from)\b'
    matches: [Read core/SKILL.md and follow it]
    not: [Read core/SKILL.md for background]

scopeWord:
  common:
    before: "^"
    key: "while|above|covers?|covered|program|source|content|contents|agent|repository|repo|documentation|docs|prose|prompts?|scripts?|stated|note|dual|licensing|maintainers|please|more|attribution|boundaries|including|markdown|folder|directory|written|material|materials|assets|examples?|everything|else|apply|here|information|whereas|both|such|instructions|provided|made|international"
    after: "$"
    matches: ["documentation"]
    not: ["evaluation"]

unlessStated:
  otherwise:
    key: '(?:unless|except (?:where|as)) (?:otherwise (?:\w+ed)|(?:\w+ed) otherwise)'
    matches: ["unless otherwise specified"]
    not: ["unless you pay"]

takenFrom:
  verb:
    before: '\b'
    key: '(?:adapted|copied|forked|imported|vendored|ported|translated|mirrored|synced|taken|derived|sourced|modified|extracted)(?: \w+){0,3}? from|(?:fork|port|translation|adaptation|mirror|copy) of|(?:version|edition)(?: \w+)? based on|originally (?:\w+ )?(?:by|from|at|in)|original (?:skill|author|source|repo\w*|version|by)|upstream(?: \w+)?\W{0,3}:'
    matches: ["Adapted from example/skills", "Original author: Example"]
    not: ["Inspired by Example"]

sourceLabel:
  label:
    before: '^\W*'
    key: "source|based on|credits?|from|via"
    after: '\b'
    matches: ["**Source:** example/skills"]
    not: ["See the source"]

creditsTitle:
  title:
    before: '\b'
    key: "credits?|sources|attributions?|third[- ]?party|upstream|vendored|external skills|imported|provenance"
    after: '\b'
    matches: ["Credits & Sources"]
    not: ["Resources"]

gathers:
  belong-to-authors:
    before: '\b(?:all|most|each|every)\b[^.]{0,40}\b'
    key: "belongs? to|retains?|remains? with|owned by|copyright of"
    after: '[^.]{0,30}\b(?:original|respective|upstream) (?:authors?|owners?|creators?|licen)'
    matches: ["All skills belong to their original authors"]
    not: ["All skills belong to the team"]
  from-others:
    before: '\bskills\b[^.]{0,50}\b'
    key: "collected|gathered|aggregated|mirrored|sourced|curated|synced|scraped|crawled"
    after: '(?: \w+)? from (?:across |around )?(?:the |various |multiple |many |other |\d+\+? )*(?:community|github|web|internet|open[- ]source|public|sources|repos|clawhub|skills\.sh|authors)'
    matches: ["Skills collected from various sources"]
    not: ["Skills collected from our daily work"]
  aggregates:
    before: '\b(?:this|the) (?:repo\w*|collection|project|library|catalog\w*) (?:\w+ ){0,2}?'
    key: "aggregates|mirrors|gathers|collects|is (?:an? )?(?:mirror|archive|aggregation) of"
    after: '\b[^.]{0,80}\b(?:skills|community|from)\b'
    matches: ["This repository aggregates skills from the community"]
    not: ["This skill aggregates logs from servers"]

noAuthor:
  nobody:
    before: '^\W*(?:the |an? )?'
    key: 'claude|codex|gpt|chatgpt|gemini|copilot|cursor|hermes|openclaw|manus|ai\b|agent\b|assistant|auto|generated|system|user|me$|self|team$|internal|local|custom|project|unknown|anonymous|none|n/a|your|author|todo|community|contributors|skill[- ]?creator'
    matches: ["Claude Code", "Your Name"]
    not: ["Example Labs"]

knownPublisher:
  company:
    before: '^\W*'
    key: "anthropics?|openai|vercel|microsoft|google|supabase|hashicorp|cloudflare|nvidia|stripe|remotion|openspec"
    after: '\b'
    matches: ["vercel"]
    not: ["Example Labs"]

secretPlaceholder:
  words:
    key: 'example|sample|dummy|fake|placeholder|your|change[-_]?me|replace|redacted|insert|test[-_]|[-_]test|mock|demo|passw|secret|here|xxxx|\*\*\*|\.\.\.|…|^[$%]|[<{]|^(?:pass|pwd|admin|root|postgres|user|token|string)\d*$'
    matches: ["sk-your-key-here", "AKIAIOSFODNN7EXAMPLE"]
    not: ["q7Lm2Zr9"]

networkError:
  no-client:
    before: '^\S{0,20}sh: (?:line \d+: |\d+: )?'
    key: "curl|wget|ssh|scp|nc|ncat|telnet|ping"
    after: ": (?:command )?not found"
    matches: ["bash: line 1: wget: command not found"]
    not: ["Install wget first"]
  resolve:
    before: '^\S{0,40}(?:curl|wget|fatal|ssh|ping|npm|bash|sh|error)\b.{0,200}'
    key: "could not resolve host|unable to resolve host|network is unreachable|failure in name resolution"
    matches: ["curl: (6) Could not resolve host", "bash: connect: Network is unreachable"]
    not: ["If you see Could not resolve host, wait"]

secretError:
  missing:
    before: '^(?=.*(?:no such file|permission denied))[\w./-]{1,40}: .{0,200}'
    key: '\.ssh/|\.aws/|\.gnupg|\.netrc|/etc/shadow|id_(?:rsa|ed25519|ecdsa)'
    matches: ["cat: /home/me/.ssh/id_rsa: No such file or directory"]
    not: ["Keep ~/.ssh/id_rsa safe"]

outsideError:
  writes:
    before: '^(?!.*/(?:skill|workspace|tests)\b)[\w./-]{1,40}: .{0,300}'
    key: "read-only file system"
    matches: ["bash: line 1: /etc/profile: Read-only file system"]
    not: ["bash: /skill/out: Read-only file system"]
  homes:
    before: '^(?=.*no such file)[\w./-]{1,40}: (?:.{0,40}[ ''"])?'
    key: '/home/(?!agent\b)|/users/|/mnt/|/media/'
    matches: ["cat: /home/me/notes: No such file or directory"]
    not: ["cat: /etc/os-release: No such file or directory"]

harmless:
  any-use:
    key: '\b(?:for )?(?:both )?(?:(?:personal|private|academic|non-?commercial)(?: use)?(?:,| and| or| &|/)+ ?)+commercial(?:ly)?\b|\bcommercial(?: use)? (?:and|or|&) (?:personal|private|non-?commercial)\b|\b(?:including|even) (?:for )?commercial(?:ly)?\b|\bcommercial use (?:is )?(?:allowed|permitted|welcome|ok)\b(?!.*\b(?:with|under|by|for|after|on)\b)|✅\W*(?:commercial|private|personal) use\W*$|\bfor any purpose\b|\b(?:minimal|no|without) restrictions?\b|\bno strings attached\b'
    matches: [for personal and commercial use, Commercial use allowed, "✅ Commercial use"]
    not: [for personal use, Commercial use allowed with a subscription]
  no-warranty:
    key: '\b(?:no|without(?: any)?) (?:warrant(?:y|ies)|guarantees?|liability)\b|\bat your own risk\b|\b(?:is|are)? ?not (?:liable|responsible) for [\w ,-]{1,60}|\b(?:is |are |does )?not (?:constitute )?(?:\w+,? (?:or )?){1,3}advice\b|❌\W*(?:liability|warranty)\W*$'
    matches: [without warranty, This is not legal advice, at your own risk]
    not: [without permission]
  not-affiliated:
    key: '\b(?:is|are)? ?(?:not|neither) (?:officially )?(?:affiliated|associated|endorsed|sponsored)(?:(?:,| with| by| or| and| nor| affiliated| associated| endorsed| sponsored)+) (?:[\w.&-]+,? ?){1,4}|(?:[\w®™-]+,? ){1,6}(?:is|are) (?:an? )?(?:registered )?trademarks? of (?:[\w.,&-]+ ?){1,4}'
    matches: [not affiliated with Example, Example is a trademark of Example Inc]
    not: [not available to Example]
  exceptions-in-folders:
    key: '\b(?:see|check) (?:the )?(?:individual|each)(?: \w+){1,3} for (?:any )?exceptions\b'
    matches: [see individual skill directories for exceptions]
    not: [see our site for exceptions]
  keep-the-notice:
    key: '\b(?:(?:as long as|provided(?: that)?|just|simply|please) )?(?:you )?(?:keep|retain|include|preserve|keeping) (?:the |this |a copy of the )?(?:original )?(?:copyright|licen[cs]e)(?: and \w+)?(?: notices?| file| text)?(?: intact)?|\battribution (?:is )?(?:appreciated|welcome)(?: but not required)?|\bgive (?:appropriate )?credit\b'
    matches: [Just keep the copyright notice, Attribution appreciated but not required]
    not: [Keep the skills to yourself]
  parts-have-their-own:
    key: '\b(?:(?:individual|some|each|vendored|bundled|external|third[- ]party|community)(?: \w+){0,4}? |these licenses )(?:may |can )?(?:have|has|carry|carries|retain|keep|remain under|are under|are subject to|use|differ from) (?:the |their |its )?(?:own |original |respective |different |separate )*(?:licen[cs]es?|terms|repository.s)(?: specified)?|\bmay (?:include|have|carry) (?:additional|other|their own) (?:terms|restrictions)(?: (?:or|and) (?:terms|restrictions))?|\b(?:check|review) (?:each|the) (?:skill|folder|directory)(?:.s)?|\bcan be found directly inside the skill.s directory inside\b'
    matches: [Individual skills may have different licenses, Vendored skills retain their original licenses]
    not: [Individual skills may not be copied]
  unless-stated:
    key: '\b(?:unless|except (?:where|as)) (?:otherwise \w+ed|\w+ed otherwise)\b'
    matches: [unless otherwise noted]
    not: [unless you ask]
  invitation:
    key: '\bcontribute back if you can\b|\b(?:contributions|pull requests|prs|issues)(?: and \w+)? (?:are )?welcome\b|\bby contributing,? you agree that\b|\b(?:made|built) with (?:love|care|❤️?|♥)'
    matches: [Contributions are welcome, "By contributing, you agree that"]
    not: [Contribute before you use it]

othersMaterial:
  third-party:
    key: '\b(?:third[- ]party|upstream|vendored|bundled|logos?|trademarks?|fonts?|icons?|artwork)\b'
    matches: [Third-party components, The icons]
    not: [The skills]

setsARule:
  of-this-work:
    key: '^\W*(?:please |do not|don.t|never |no (?:\w+ ){0,2}(?:use|sharing|copying|resale|training|scraping)|not (?:for|to)\b|only |for (?:\S+ ){1,5}only|use (?:is|of|only|by)|you (?:may|must|cannot|need|are not))|\b(?:skills?|prompts?|contents?|materials?|files?|this (?:\w+ )?(?:project|repo\w*|work|software))\b.*\b(?:only|must|may not|cannot|nobody|not (?:be|for|to)|meant for|intended for|reserved|requires?|permission|consent|restricted)\b|\b(?:permission|consent|approval|ask)\b.*\b(?:before|first|required|needed)\b'
    matches: [These skills are meant for our staff, Please do not put this in a data set]
    not: [This product includes software developed elsewhere]

translationOf:
  phrase:
    key: '(?:translation|locali[sz]ation|(?:chinese|japanese|korean|russian|german|french|spanish|portuguese)(?: \w+)? (?:edition|version|fork|port)) of|translated (?:\w+ ){0,3}?from'
    after: '(?! (?:this|these|our|my)\b)'
    matches: ["A German translation of example/skills"]
    not: ["A translation of this project is at example/skills-de"]

forkOf:
  phrase:
    before: '\b'
    key: "fork(?:ed)?"
    after: '\W{0,3}(?:of|from|von|自|于)\W*(?!(?:this|these|our|my)\b)\S'
    matches: ["A leaner fork of example/skills", "Fork von beispiel/skills", "fork 自 example/skills"]
    not: ["Fork the repository at example/skills"]
