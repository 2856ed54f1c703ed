# Phrases in Chinese. A class such as [权權] holds the Simplified and the Traditional form.

ban:
  forbidden-to:
    before: "(?:禁止|[严嚴]禁|不得|不可|不允[许許]|[请請]勿|不能)[^。；]{0,16}"
    key: "商用|商[业業](?:用途|使用|目的|化)|[转轉][载載售卖賣]|二次(?:分[发發]|[贩販]|销售)|再分[发發]|[传傳]播|倒[卖賣]"
    matches: [禁止商用, 不得二次分发, 請勿傳播]
    not: [可以商用]
  personal-use-only:
    key: "[仅僅只][供限]"
    after: "[^。；]{0,10}(?:[个個]人|[学學][习習]|[内內]部)(?:[学學][习習]|使用|交流|研究)"
    matches: [仅供个人学习]
    not: [仅供参考]
  commercial-use-needs-permission:
    key: "商[用业業]"
    after: "[^。；]{0,8}(?:需|[须須])[^。；]{0,12}授[权權]"
    matches: [商用需获得授权]
    not: [欢迎商用]

nonCommercial:
  non-commercial: { key: "非商[业業用]", matches: [非商业用途], not: [商业用途] }

rightsReserved:
  all-rights-reserved: { key: "保留(?:所有|一切)[权權]利", matches: [保留所有权利], not: [保留原来的数字] }

thisWork:
  this-skill:
    key: "[本此该該] ?(?:技能|skill|[仓倉][库庫]|[项項]目|作品|合集|插件|教程)"
    matches: [本技能, 該倉庫]
    not: [本字体]

itsJob:
  use-this-skill:
    key: "(?:技能|skill) ?(?:可以?|会|會|将|能)?(?:用[于於来](?!商)|[帮幫]助|[检檢][查测]|[识識][别別]|[审審]|判断|扫描)|使用[本此该]"
    matches: [本技能用于检查许可证]
    not: [本技能禁止商用]

conditional:
  if: { key: '^\W*(?:如果|若|当|例如|[检檢]查)(?![a-z])|？\s*$', matches: [如果禁止商用], not: [禁止商用] }

somethingElse:
  parts-of-others:
    key: "商[标標]|字[体體]|[图圖][片标]|第三方|[数數][据據]集|模型"
    matches: [字体禁止商用]
    not: [技能禁止商用]

permits:
  both-uses: { key: "不[仅僅]|商[业業用](?:和|或|与|及)非商", matches: [商业和非商业用途], not: [非商业用途] }

commercialOffer:
  commercial-licence: { key: "商[业業]授[权權]", matches: [闭源需要商业授权], not: [禁止商用] }

termsTitle:
  licence:
    key: "(?:[开開]源|使用|授[权權]|版[权權]|免[责責]|法律|[许許]可)?(?:[许許]可[证證]?|[协協][议議]|授[权權]|版[权權]|[声聲]明|[条條]款)(?:信息|[说說]明)?"
    matches: [许可证, 版权声明]
    not: [使用方法]

titleJoiner:
  and: { key: "与|和", matches: [与], not: [的] }

restrictionsTitle:
  usage-restrictions: { key: "^(?:使用|利用)(?:限制|制限)$", matches: [使用限制, 利用制限], not: [大小限制] }

clauseTitle:
  restrictions: { key: "限制|商[用业業]|禁止|合[规規]", matches: [商用限制], not: [致谢] }

noticeForm:
  label:
    key: '^\W*(?:版[权權]|(?:[许許]可[证證]?|授[权權]|[协協][议議]) ?[:：]|[仅僅只][供限])'
    matches: [版权所有, 许可证：非商业]
    not: [read 许可证]

closedValue:
  forbidden: { key: "[专專]有|禁止|不得|版[权權]所有|非商|私有|独占", matches: [专有许可], not: [开源许可] }

restricting:
  conditions:
    key: "禁|不[得可能允准许許]|[仅僅]|未[经經]|商[用业業]|[专專]有|保密|授[权權]后|[须須]"
    matches: [未经许可]
    not: [示例项目]

copyright:
  copyright-line: { key: "^(?:版[权權]|著作[权權])", matches: [版权 2026 示例], not: [检查版权] }

credit:
  label: { key: "^(?:作者|基于|来源)", matches: [作者：示例], not: [询问作者] }

namesAUse:
  use: { key: "用途|使用|[学學][习習]|研究", matches: [学习版], not: [工具箱] }

choice:
  choose:
    key: "[选選][择擇]|二[选選]一|[双雙]重?授[权權]"
    matches: ["您可以选择其中之一"]
    not: ["同时适用"]
  either: { key: "任[选選]|[双雙]重?[许許]可", matches: [任选其一], not: [同时适用] }

signpost:
  see:
    key: "完整|[条條]款|[请請]|[参參][阅閱见見考照]|[详詳][见見情細]|[见見]|包含|文件|根目[录錄]|仓库|[的在中]"
    matches: [完整条款请参阅]
    not: [专有]

repositoryRoot:
  root: { key: "根目[录錄]|仓库", matches: [见仓库根目录], not: [见文件] }

placeholder:
  replace-this:
    key: "在此[处處]?(?:填[写寫]|描述)|[请請]?替[换換](?:此|本|这|為|为)|待填[写寫]"
    matches: [在此处填写描述]
    not: [填写表格]

retired:
  has-moved:
    key: '(?:技能|skill|文件)[^。\n]{0,20}已?(?:经|經|被)?(?:[迁遷]移|移[至到]|[废廢][弃棄]|[弃棄]用|停用|更名|合[并併]到)|^[^\w一-鿿]*已(?:[迁遷]移|[废廢][弃棄]|[弃棄]用)'
    matches: [本技能已迁移]
    not: [本技能整理文档]

elsewhere:
  instead: { key: "[请請改](?:使|改)?用|移[至到]", matches: [请改用新技能], not: [已经没有了] }

defers:
  read-and-follow:
    key: '[读讀][取]?[^\n]{0,120}(?:遵循|[执執]行|按照)|包[装裝]器|[转轉][发發]'
    matches: [读取该文件并遵循]
    not: [读取该文件]

scopeWord:
  common:
    key: "^(?:上述|以上|本|项目|仓库|的|中|程序|源|代码|技能|文档|内容|文件|适用于?|采用|使用|遵循|依据|许可证?|协议|授权|发布|部分|和|与|则|注)+$"
    matches: ["技能文档采用"]
    not: ["仅供学习"]

takenFrom:
  verb:
    key: "(?:改[编編]|翻[译譯]|[转轉][载載]|搬[运運]|移植|修改|fork ?)自|原作者|原始?(?:仓库|项目|地址|技能)"
    matches: ["改编自 example/skills"]
    not: ["受到启发"]

sourceLabel:
  label:
    before: '^[^一-鿿\w]*'
    key: "[来來]源|[来來]自|基[于於]"
    matches: ["来源：example/skills"]
    not: ["检查来源"]

creditsTitle:
  title:
    key: "[来來]源|第三方|上游"
    matches: ["技能来源"]
    not: ["安装"]

gathers:
  from-others:
    key: "(?:收集|整理|搬[运運]|[汇匯][总總]|采集)自(?:网|網|互[联聯]|各|社[区區]|开源| ?github)|版[权權][归歸]原作者"
    matches: ["技能收集自网络"]
    not: ["收集用户需求"]

harmless:
  any-use:
    key: "(?:商[业業]|商用)[或和与與及、][个個]人(?:使用|用途)?均?可?|[个個]人[或和与與及、](?:商[业業]|商用)(?:使用|用途)?均?可?|(?<![不禁非止得许許])(?:可以?|允[许許]|[随隨][便意]|自由)商用"
    matches: [商业或个人均可, 可商用]
    not: [不可商用]
  invitation:
    key: "如果可以[请請]回[馈饋](?:[贡貢][献獻])?|[欢歡]迎(?:提交|[贡貢][献獻])|保留(?:原)?(?:版[权權]|[许許]可)[声聲]明|不[强強]制(?:但[欢歡]迎)?"
    matches: [如果可以请回馈]
    not: [如果商用请联系]

translationOf:
  phrase:
    key: "(?:翻[译譯]|[汉漢]化)自"
    matches: ["翻译自 example/skills"]
    not: ["英文翻译：example/skills"]

itsTranslation:
  phrase:
    key: "的(?:完整|非官方|[简簡]体|繁[体體])*(?:中文|[汉漢]化|翻[译譯])(?:翻[译譯]|版|[译譯]本|本地化)"
    matches: ["example/skills 的中文版"]
    not: ["中文版见 example/skills"]
