# The words by which terms are found and explained, for each language. All are in lower case.
#
#   titles     A heading, a label or a frontmatter key made of one of these is about the terms of the work.
#   doubtful   Such a heading may also introduce a glossary or the conditions of a task.
#   plain      A sentence made only of these words grants something or points at the licence, and withholds nothing.
#              No word that denies, limits or sets a condition may stand here.
#
# An underscore joins the words of a phrase, and a star stands for any ending.
en:
  titles: >-
    license licenses licence licences licensing copyright copyrights eula terms_of_use terms_of_service terms_and_conditions
    usage_terms usage_rights usage_policy acceptable_use legal_notice legal_stuff redistribution intellectual_property
  doubtful: terms rights legal usage_restrictions restrictions_on_use restrictions_of_use commercial_use reuse fine_print
  plain: >-
    a an the this these that it its they them their we our you your all any each every everything and or also both is are be
    been has have was can may will of in on at to for from by with under as per here there above below which what
    license licenses licensed licence licences licenced licensing dual released distributed published provided available
    offered made shared covered covers cover governed applies apply terms conditions text full complete details detail
    information info more see read refer found find please note included includes including accompanying attached bundled
    file files folder directory root top level repository repo project projects skill skills plugin plugins marketplace
    collection package tool tools software work code source content contents documentation docs scripts prompts
    materials material examples templates version later option choice either standard same parent main type name id
    identifier url spdx notice open permissive free freely feel welcome use uses using reuse copy modify modification
    adapt share distribute distribution redistribute redistribution publish merge sublicense sell fork remix extend
    customize build upon improve enjoy however whatever anything anyone want like wish needed teams key points summary short
    means attribution appreciated guidelines credit warranty warranties kind express implied copyright holder holders
    author authors contributors contributions contributing contribution original important individual specific own purpose
    part users user responsible reviewing complying adhering within specified metadata field
de:
  titles: lizenz lizenzen lizenzierung lizenzbedingungen lizenzhinweis urheberrecht nutzungsbedingungen nutzungsrechte rechtliches rechtliche_hinweise
  doubtful: rechte nutzungsbeschränkungen nutzungseinschränkungen weitergabe
  plain: >-
    der die das den dem des dieses dieser diese diesem ein eine einer alle und oder ist sind wird werden steht stehen unter in im
    für von zur zu siehe findest finden findet sich du sie es lizenz lizenziert lizenzdatei veröffentlicht verfügbar projekt
    skill skills repository code inhalte datei details weitere informationen frei freie nutzbar verwendbar nutzen verwenden
    nutzung anpassen ändern teilen darf dürfen darfst kann können gerne vollständigen text gilt repositories root verzeichnis hauptverzeichnis stammverzeichnis ordner
ru:
  titles: лицензия лицензии лицензирование авторские_права авторское_право условия_использования условия_распространения правовая_информация
  doubtful: права ограничения_использования ограничения_на_использование распространение
  plain: >-
    этот эта это данный данные все и или в на по под для с см смотри* подробн* детал* полный текст файл* проект* навык* скилл*
    репозитор* код* лицензи* распространя* выпущен* опубликован* доступ* услови* свободн* можно можете используй* использовать
    использование изменя* модифициру* копиру* делитесь как хотите угодно открыт* исходн* адаптир* улучш*
zh:
  titles: 许可证 許可證 许可 許可 许可协议 開源協議 开源协议 开源许可 授权协议 授權條款 版权 版權 著作權 使用条款 使用條款 使用协议 法律声明
  doubtful: 授权 授權 协议 協議 条款 條款 使用限制 使用须知 声明 聲明
  plain: >-
    本 此 该 該 项目 項目 專案 仓库 倉庫 技能 插件 市场 代码 程式碼 内容 內容 采用 採用 使用 基于 基於 根据 根據 依据 遵循 按照 以 在 下 的 和 与 與 或 均 为 為 是
    许可证 許可證 许可 許可 协议 協議 授权 授權 條款 条款 开源 開源 发布 發布 發佈 进行 详见 詳見 详情 詳情 详细 詳細 请 請 参见 參見 参阅 參閱 查看 见 見 了解
    更多 信息 資訊 说明 声明 文件 檔案 自由 免费 修改 分发 分享 复制 可以 可 你 您 欢迎 根据需要 随意 所有 二次创作 二次开发 保留 注明 出处 来源 署名 随便 用 改
ja:
  titles: ライセンス 著作権 利用規約 使用許諾 利用条件 使用条件
  doubtful: 規約 権利 利用制限
  plain: この 本 プロジェクト リポジトリ スキル ソフトウェア ライセンス ファイル 詳細 詳しく について 参照 ご覧 ください 公開 配布 提供 されています しています です の は を で に て 下 もと 基づいて して 自由 お使い 利用 使用 改変 修正 変更 再配布 必要に応じて できます ご ルート
ko:
  titles: 라이선스 라이센스 저작권 이용_약관 이용약관 사용_조건 이용_조건
  doubtful: 약관 권리 사용_제한
  plain: 이 본 프로젝트 저장소 스킬 라이선스 라이센스 파일 자세한 내용 사항 참조 참고 확인 하세요 해주세요 배포 됩니다 따릅니다 따라 하에 제공 는 은 을 를 의 에 로 자유롭게 사용 수정 가능 합니다 할_수_있습니다 하실_수_있습니다
fr:
  titles: licence licences droits_d_auteur droit_d_auteur conditions_d_utilisation mentions_légales
  doubtful: droits
  plain: >-
    ce cet cette ces le la les de du des et ou est sont sous en pour dans selon voir consultez plus détails informations fichier
    projet dépôt code licence distribué publié termes libre librement utilisation utiliser utilisez modification modifier
    redistribution partager vous pouvez
es:
  titles: licencia licencias derechos_de_autor términos_de_uso condiciones_de_uso términos_y_condiciones aviso_legal
  doubtful: derechos
  plain: >-
    este esta el la los las de del y en es está están se bajo para con ver vea véase consulta consulte mira más detalles
    información archivo proyecto repositorio código licencia licenciado distribuye distribuido publica publicado términos
    libre libremente uso usar úsalo modificar distribuir compartir puedes
pt:
  titles: licença licenças licenciamento direitos_autorais direitos_de_autor termos_de_uso termos_de_utilização condições_de_uso
  doubtful: direitos
  plain: >-
    este esta os as de da do em é está sob para com veja ver consulte mais detalhes informações arquivo ficheiro no_arquivo
    no_ficheiro projeto repositório código licença licenciado distribuído termos livre livremente uso use usar modificar distribuir
it:
  titles: licenza licenze diritti_d_autore diritto_d_autore termini_di_utilizzo termini_d_uso condizioni_d_uso condizioni_di_utilizzo note_legali
  doubtful: diritti
  plain: >-
    questo il la lo di del della in è sotto con per vedi consulta maggiori ulteriori dettagli informazioni file progetto
    codice licenza rilasciato distribuito concesso termini secondo libero liberamente uso usare modificare
nl:
  titles: licentie licenties auteursrecht gebruiksvoorwaarden
  doubtful: voorwaarden rechten
  plain: dit deze de het een is valt onder voor zie meer details informatie bestand project licentie gelicentieerd gelicenseerd uitgebracht vrij te gebruiken
pl:
  titles: licencja licencje prawa_autorskie warunki_użytkowania warunki_korzystania regulamin
  doubtful: prawa
  plain: ten jest na pod zobacz patrz szczegóły więcej informacji plik pliku projekt licencj* udostępnion* udostępnian* objęty wydany
uk:
  titles: ліцензія ліцензування авторські_права авторське_право умови_використання
  doubtful: права
  plain: цей за під на та для див дивіться детал* докладніше файл* проєкт* проект* ліценз* поширюється розповсюджується умовах вільно
cs:
  titles: licence autorská_práva podmínky_použití podmínky_užití
  plain: tento projekt je pod licenc* viz podrobnosti soubor souboru více informací šířen vydán
sk:
  titles: licencia autorské_práva podmienky_používania podmienky_použitia
  plain: tento projekt je pod licenc* pozri podrobnosti súbor súbore
bg:
  titles: лиценз авторски_права условия_за_ползване условия_за_използване
  plain: този проект под лиценз* вижте файла за подробности
sr:
  titles: licenca лиценца autorska_prava ауторска_права uslovi_korišćenja uvjeti_korištenja услови_коришћења pogoji_uporabe
  plain: ovaj projekat projekt je pod licenc* vidi pogledajte za detalje
ro:
  titles: licență licenta licența drepturi_de_autor termeni_de_utilizare condiții_de_utilizare termeni_și_condiții
  plain: acest proiect este sub licen* vezi consultați fișierul pentru detalii
hu:
  titles: licenc licensz szerzői_jog szerzői_jogok felhasználási_feltételek
  plain: ez az projekt licenc alatt áll elérhető lásd részletek részletekért fájl fájlt
el:
  titles: άδεια άδεια_χρήσης πνευματικά_δικαιώματα όροι_χρήσης
  plain: αυτό το έργο διατίθεται υπό με την άδεια δείτε αρχείο για λεπτομέρειες
tr:
  titles: lisans telif_hakkı telif_hakları kullanım_koşulları kullanım_şartları
  plain: bu proje lisans lisansı lisanslanmıştır lisanslıdır altında ile kapsamında detaylar ayrıntılar için dosyasına bakın bakınız
sv:
  titles: licens upphovsrätt användarvillkor användningsvillkor
  doubtful: villkor
  plain: detta projekt projektet är under licens licensen licensierat se filen för mer information detaljer
da:
  titles: licens ophavsret brugsvilkår brugsbetingelser vilkår_for_brug
  doubtful: vilkår
  plain: dette projekt er under licens licensen licenseret udgivet se filen for detaljer
"no":
  titles: lisens opphavsrett bruksvilkår vilkår_for_bruk
  plain: dette prosjektet er under lisens lisensen lisensiert se filen for detaljer
fi:
  titles: lisenssi tekijänoikeus tekijänoikeudet käyttöehdot
  plain: tämä projekti on lisenssi lisenssillä lisenssin lisensoitu alla katso tiedosto lisätietoja
et:
  titles: litsents autoriõigus kasutustingimused
lt:
  titles: licencija autorių_teisės naudojimo_sąlygos
lv:
  titles: autortiesības lietošanas_noteikumi
ca:
  titles: llicència drets_d_autor condicions_d_ús termes_d_ús
  plain: aquest projecte està sota la llicència vegeu el fitxer per més detalls
id:
  titles: lisensi hak_cipta syarat_penggunaan ketentuan_penggunaan syarat_dan_ketentuan terma_penggunaan
  plain: proyek ini di bawah dengan lisensi dilisensikan berlisensi lihat file berkas untuk detail detailnya selengkapnya
vi:
  titles: giấy_phép bản_quyền điều_khoản_sử_dụng
  doubtful: điều_khoản
  plain: dự_án này được cấp_phép phát_hành phân_phối theo dưới giấy_phép xem tệp file để biết thêm chi_tiết
tl:
  titles: lisensya karapatang_ari mga_tuntunin_ng_paggamit
sw:
  titles: leseni hakimiliki masharti_ya_matumizi
th:
  titles: สัญญาอนุญาต ใบอนุญาต ลิขสิทธิ์ เงื่อนไขการใช้งาน ข้อกำหนดการใช้งาน
  plain: โปรเจกต์ โครงการ นี้ อยู่ ภายใต้ สัญญาอนุญาต ใบอนุญาต ดู รายละเอียด ที่ ไฟล์
hi:
  titles: लाइसेंस अनुज्ञप्ति कॉपीराइट उपयोग_की_शर्तें
  plain: यह परियोजना प्रोजेक्ट लाइसेंस के तहत अंतर्गत प्राप्त है विवरण लिए फ़ाइल देखें
bn:
  titles: লাইসেন্স কপিরাইট ব্যবহারের_শর্তাবলী
ar:
  titles: الترخيص ترخيص الرخصة رخصة حقوق_النشر شروط_الاستخدام
  plain: هذا المشروع مرخص بموجب تحت رخصة ترخيص انظر راجع ملف للتفاصيل
fa:
  titles: مجوز لایسنس حق_نشر شرایط_استفاده
  plain: این پروژه تحت مجوز منتشر شده است
he:
  titles: רישיון רשיון זכויות_יוצרים תנאי_שימוש
  plain: פרויקט זה מופץ תחת רישיון ראו קובץ לפרטים
