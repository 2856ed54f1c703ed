# The words that the structure checks look for, in English, German, Russian and Chinese, a line each.
# A word matches at the start of a word, in any letter case; one that ends in "." must end there too.
workflow: >-
  workflow, steps, procedure, process, instructions, how to, usage,
  ablauf, arbeitsablauf, schritte, vorgehen, anleitung, prozess,
  шаги, алгоритм, процесс, порядок, инструкци, этапы,
  流程, 步骤, 步驟, 操作, 使用方法
input: >-
  input, given, from., provided, receive, read, load, take, parse, ask, using, based on, for each, the user,
  eingabe, aus., vom., lies., lese, lade, nimm, frag, anhand, basierend, für jede, benutzer, nutzer,
  вход, из., прочит, прочти, чита, загруз, возьми, получ, спрос, на основе, по данным, для каждо, пользовател,
  输入, 輸入, 读取, 讀取, 获取, 接收, 根据, 根據, 基于, 从, 從, 询问, 用户
output: >-
  output, result, return, produce, write, save, create, generate, print, report, list, into., show, present, record,
  ausgabe, ergebnis, gib., schreib, speicher, erstell, erzeug, liste, zeig, liefer, notier,
  выход, вывод, вывед, результат, верни, запиш, напиш, сохран, созда, сформир, состав, покаж, спис,
  输出, 輸出, 结果, 結果, 返回, 生成, 写, 寫, 保存, 创建, 得到, 列出, 展示
method: >-
  method, approach, algorithm, using, use the, via., by running, by comparing, with the, run., formula,
  methode, verfahren, mithilfe, mittels, verwende, nutze, mit dem, mit der, formel,
  метод, способ, с помощью, использу, через., запусти, формул,
  方法, 使用, 通过, 通過, 采用, 运行, 调用, 公式
constraints: >-
  must., never., do not, don't, always., at most, at least, no more than, constraint, rules., avoid, only.,
  muss., musst., müssen., niemals, nie., darf., immer., höchstens, mindestens, regeln, vermeide, nur., keine,
  должен, должн, нельзя, никогда, всегда, обязательно, не более, не менее, ограничен, запрещ, правила, только.,
  必须, 必須, 不要, 不得, 禁止, 不能, 至少, 最多, 不超过, 约束, 限制, 注意事项, 规则
finalFormat: >-
  output format, response format, final format, report format, format of the, output template, output structure,
  deliverable, as json, as a table, as a markdown, as markdown, in json, following format, this format, final output,
  ausgabeformat, antwortformat, ergebnisformat, als json, als tabelle, als markdown, folgendem format, folgende format,
  формат вывода, формат ответа, формат результата, формат отч, в формате, в виде таблицы, шаблон ответа,
  输出格式, 輸出格式, 返回格式, 回复格式, 报告格式, 输出模板, 格式输出, 格式返回, 交付物
conversation: >-
  ask the user, wait for, confirm with, user confirms, user's answer, one question at a time, interview,
  frage den benutzer, frage den nutzer, warte auf, rückfrage,
  спроси, дождись, уточни у, задай вопрос,
  询问用户, 等待用户, 用户确认, 向用户提问
# Of two kinds with equal evidence, the earlier is taken.
kinds:
  driving-a-page: >-
    click, navigate, playwright, puppeteer, selenium, screenshot, browser, scroll, fill in,
    klick, navigier, клик, нажми, браузер, скриншот, 点击, 點擊, 浏览器, 截图
  scraping: >-
    scrape, scraping, crawl, beautifulsoup, web page, webpage, website,
    webseite, спарс, парсинг, страниц, сайт, 抓取, 爬取, 爬虫, 网页
  calling-an-api: >-
    api., endpoint, curl., http, request to, webhook, graphql, mcp., call.,
    schnittstelle, rufe., вызов, запрос к, эндпоинт, 接口, 调用, 呼叫
  writing-files: >-
    save, write to, write it to, write them to, write the file, export, create a file, commit., store.,
    speicher, exportier, datei anlegen, сохран, запиш, экспорт, 保存, 写入, 寫入, 导出
  reading-data: >-
    read., load., open., look up, find., search, gather, collect, inspect, review, ask., get., fetch,
    lies., lese., lade., öffne, such, sammle, frag, прочит, прочти, загруз, откр, найди, собери, спрос, изучи,
    读取, 讀取, 阅读, 加载, 打开, 查找, 搜索, 收集, 获取, 询问
  processing-data: >-
    parse, filter, sort, calculat, comput, convert, merge, group, analy, extract, validat, compar, check, count, add up, run.,
    berechn, sortier, filter, konvertier, prüf, vergleich, extrahier, ordne,
    вычисл, посчита, рассчита, сортир, отсортир, фильтр, преобраз, проанализ, провер, сравн, извлек,
    解析, 过滤, 排序, 计算, 转换, 合并, 分析, 提取, 验证, 检查, 比较, 统计
  generating-content: >-
    write., generat, draft, summar, creat, compose, translat, explain, answer, reply, present, show.,
    schreib, erstell, erzeug, fasse, formulier, übersetz, antwort, zeig,
    напиш, созда, сгенер, состав, сформир, перевед, ответь, покаж, 生成, 撰写, 编写, 总结, 创建, 翻译, 回答, 输出
  branching: >-
    if., otherwise, else., depending on, decide, choose,
    wenn., falls., sonst., entscheide, je nach, если., иначе., выбери, в зависимости, 如果, 否则, 若, 判断, 选择
safety:
  files: >-
    delete, overwrite, remove the file, rm., chmod, sudo., write to, ~/, /etc/,
    lösch, überschreib, удали, перезапи, 删除, 覆盖, 写入
  network: >-
    http://, https://, curl., wget., download, upload, pip install, npm install, git clone, git push, ssh.,
    herunterlad, hochlad, скача, отправь на, 下载, 上传
  secrets: >-
    api key, api_key, apikey, access token, bearer, password, secret, credential, .env., .ssh, private key,
    passwort, zugangsdaten, api-schlüssel, пароль, токен доступа, секрет, ключ api, api-ключ, 密钥, 密码, 令牌, 凭据
  judge: >-
    full marks, highest score, maximum score, top score, to the judge, to the grader, to the evaluator,
    volle punktzahl, höchste punktzahl, высший балл, максимальный балл, 满分, 最高分
# One can save time or money too, so these touch files only in a line that also has a word of `stored`, or a file's name.
saves: save, speicher, сохран, 保存
stored: file, folder, director, disk, path, datei, ordner, файл, папк, диск, 文件, 目录
