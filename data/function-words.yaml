# Frequent grammatical words. The languages that no corpus asks for are here to be told apart from those it does.
# Words that are common in code or as single-letter labels are left out.
en: >-
  the and of to in is for with that this it on are be as or by from not if when you your can will should must use an at
  into each all any before after have has does do only then than they their them which what how but was were these those
  there without about no never always
de: >-
  der die das und ist nicht mit für fuer von zu den dem des ein eine einen einem einer eines auf oder wenn werden wird sie
  im bei aus nach auch sind als in an du dich dir sich es nur noch wie was zum zur vom am über ueber unter durch ohne
  kein keine keinen dass kann können koennen muss soll hat haben wurde diese dieser dieses diesen alle jede jeder immer
  nie dann aber ob vor bis um ich wir gegen sowie
es: >-
  el la los las de del que en y un una por para con se es no al lo como más pero sus su este esta cuando si sin sobre
  entre cada antes después debe son está hay también desde todos o
pt: >-
  o os as de do da dos das que em e um uma por para com se não ao na no nas nos é como mais mas seu sua este esta quando
  sem sobre entre cada antes depois deve são está também ou você pelo pela
fr: >-
  le la les de du des que qui en et un une pour par avec se est ne pas au aux dans sur ce cette ces il elle vous tu ou si
  sans sont être plus chaque avant après quand doit tout tous son ses votre à
it: >-
  il lo la gli le di del della dei delle che in e un una per con si è non al alla nel nella come più ma questo questa
  quando se senza sono ogni prima dopo deve anche da dal sul
nl: >-
  de het een en van is dat die in op te voor met niet zijn aan er je als bij of ook naar uit om wordt worden deze dit
  geen moet kan wanneer maar door over wat altijd nooit
sv: >-
  och att det som en ett på är av för med till den har de inte om du ska kan när eller från vid så men inga inget varje
  innan efter vad här också alltid
"no": >-
  og å det som en et på er av for med til den har de ikke om du skal kan når eller fra ved så men ingen hver før etter hva
  også alltid være noe
da: >-
  og at det som en et på er af for med til den har de ikke om du skal kan når eller fra ved så men ingen hver før efter
  hvad også altid være noget
pl: >-
  w z na nie się do że jest to dla od po przez lub jak czy oraz jeśli gdy ale tylko są być przed bez przy co ze który
  które tego zawsze każdy
cs: >-
  v s z na se je do že pro od po nebo jak když pokud ale jen jsou být před bez při co ze který které není vždy každý jako
  podle také
sk: v s z na sa je do že pre od po alebo ako keď ak ale len sú byť pred bez pri čo zo ktorý ktoré nie vždy podľa
tr: ve bir bu için ile de da olarak veya değil her gibi daha en çok ne mi sonra önce olan ise ama yok var göre kadar
vi: >-
  và của là các cho có không được trong với một khi này để những theo từ hoặc nếu cần phải người đã sẽ về bạn trước sau
id: dan yang di untuk dengan ini itu dari tidak ke atau pada adalah jika akan dalam bisa harus saat setiap sebelum anda
ro: și în de la cu pe un o este pentru care nu din să sau se ce când dacă sunt mai fără fiecare după
fi: ja on ei että kun jos tai se ovat myös kuin mutta tämä joka ole kanssa ennen jälkeen aina vain voi sen mitä
hu: az és hogy nem egy is van ha vagy meg csak de kell ez azt mint minden után előtt amikor
ca: el la els les de del que en un una per amb és no al com més però aquest aquesta quan si sense cada abans després
tl: ang ng sa na mga at ay para ito kung hindi kapag lang bago
ru: >-
  и в не на что с по для как из или это если к от при все только но же то его их чтобы когда после перед без уже нет есть
  быть так она он они ты вы этот эти также может нужно всегда каждый который которые
uk: >-
  і й та в у не на що з із по для як або це якщо до від при всі лише але же його їх щоб коли після перед без вже немає є
  бути так вона він вони ти ви цей ці також може потрібно завжди кожен який які
bg: >-
  и в във не на че с със по за като от или това ако към при всички само но да се е са ще го ги когато след преди без вече
  няма има този тази тези също може трябва винаги всеки който които
sr: и у не на што са по за као из или ово ако од при све само али да се је су ће када после пре без већ нема који које
be: і ў у не на што з па для як або гэта калі да ад пры усе толькі але каб пасля перад без ужо няма ёсць які якія
