# The repositories behind `build --sample`: owner/name, then each file's path and text.
# They were written for skillcorpus, and their owners do not exist.
sample-kitchen/skills:
  LICENSE: { standardText: MIT }
  skills/scale-recipe/SKILL.md: &scale-recipe |
    ---
    name: scale-recipe
    description: Use this skill when the user wants a recipe for more or fewer people.
    ---

    # Scale a recipe

    Ask how many people the recipe serves now and how many it should serve. Multiply each amount by the ratio of the
    two, and round to something that a cook can measure. Salt, yeast and chilli do not grow in step with the rest, so
    add three quarters of the extra and tell the user to taste. Keep the oven temperature as it is.

    ```sh
    python scripts/scale.py 250 4 6
    ```
  skills/scale-recipe/scripts/scale.py: |
    import sys

    amount, serves, wanted = map(float, sys.argv[1:4])
    print(round(amount * wanted / serves, 1))
  skills/einkaufsliste/SKILL.md: |
    ---
    name: einkaufsliste
    description: Verwende diese Anleitung, wenn der Benutzer aus Rezepten eine Einkaufsliste möchte.
    ---

    # Einkaufsliste

    Lies alle Rezepte der Woche und fasse gleiche Zutaten zusammen. Frage, was noch im Vorrat ist, und streiche es von
    der Liste. Ordne den Rest nach den Abteilungen des Ladens, damit niemand zweimal durch denselben Gang läuft.
    Frische Kräuter und Fisch stehen am Ende, mit dem Tag, an dem sie gebraucht werden.
  skills/todo/SKILL.md: |
    ---
    name: todo
    description: Not written yet.
    ---

    This one is too short to be an entry, and it is here to show that.
  tests/fixtures/broken/SKILL.md: |
    A fixture for the kitchen's own tests, with no frontmatter at all.

sample-garden/agent-skills:
  LICENSE: { standardText: Apache-2.0 }
  NOTICE: |
    The sample garden's agent skills, written for skillcorpus.
  poliv/SKILL.md: |
    ---
    name: poliv
    description: Используй этот навык, когда пользователь просит составить график полива.
    ---

    # График полива

    Узнай, какие растения есть в саду и сколько часов они стоят на солнце. Рассаду поливают понемногу каждый день, а
    взрослые кусты редко, но обильно. Если на этой неделе обещают дождь, пропусти ближайший полив. Выведи график по
    дням и отметь, что нужно проверить утром.
  bozhong/SKILL.md: |
    ---
    name: bozhong
    description: 当用户想安排播种时间时，使用这个技能。
    ---

    # 播种日历

    先问清楚当地最后一次霜冻的大概日期，以及用户想种哪些蔬菜。耐寒的作物可以提前四周直接播种，怕冷的作物要先在室内育苗。
    按月份列出每一项工作，并注明间距和深度。如果地方不够，就建议把生长快的蔬菜种在生长慢的作物之间。
  riego/SKILL.md: |
    ---
    name: riego
    description: Usa esta habilidad cuando el usuario pida un plan de riego para su huerto.
    ---

    # Plan de riego

    Pregunta qué plantas hay en el huerto y cuántas horas de sol reciben cada día. Las plantas jóvenes necesitan poca
    agua con mucha frecuencia, y los arbustos piden un riego largo una vez por semana. Si se espera lluvia, salta el
    siguiente turno y explica el motivo en una sola frase.

sample-office/toolbox:
  protokoll/LICENSE.txt: { standardText: BSD-3-Clause }
  protokoll/SKILL.md: |
    ---
    name: protokoll
    description: Aus Notizen wird ein Protokoll. Zwei Formen: kurz und ausführlich
    license: Complete terms in LICENSE.txt
    ---

    # Protokoll

    Nenne zuerst das Datum und die Anwesenden. Schreibe zu jedem Punkt nur auf, was beschlossen wurde und wer es bis
    wann erledigt. Meinungen gehören nicht in das Protokoll, außer jemand bittet ausdrücklich darum. Wenn in den Notizen
    ein Termin fehlt, frage nach, bevor du den Text abschließt.
  zhoubao/SKILL.md: |
    ---
    name: zhoubao
    description: 当用户需要写周报时，使用这个技能。
    license: Proprietary
    ---

    # 周报

    把本周的记录分成三部分：已经完成的事情、正在进行的事情和遇到的困难。每一项只写一句话，并尽量给出具体的数字。
    下周的计划不要超过五条。写完以后请用户核对日期和人名，不要自己补充记录里没有的内容。
  pismo/SKILL.md: |
    ---
    name: pismo
    description: Навык для коротких деловых писем.
    license: GPL-3.0-or-later
    ---

    # Деловое письмо

    Начни с просьбы, а объяснение поставь после неё. В одном письме должен быть только один вопрос. Укажи срок ответа и
    перечисли вложения. Перед отправкой убери вводные слова и проверь, правильно ли написано имя получателя. Если тон
    получился резким, предложи второй вариант.

sample-travel/packing-list:
  SKILL.md: |
    ---
    name: packing-list
    description: Use this skill when the user is getting ready for a trip.
    ---

    # Packing list

    Find out where the trip goes, how long it lasts and whether there will be a washing machine. Start from the list in
    `basics.md` and add what the weather calls for. Put papers and medicine at the top, since they are the only things
    that cannot be bought on the way. If the bag has a weight limit, say what to leave behind first.
  basics.md: |
    - passport
    - charger
    - toothbrush

sample-school/lessons:
  LICENSE: { standardText: CC-BY-NC-4.0 }
  kartochki/SKILL.md: |
    ---
    name: kartochki
    description: Используй, когда нужно сделать карточки для повторения.
    ---

    # Карточки

    Раздели конспект на отдельные факты и для каждого придумай вопрос с одним верным ответом. На лицевой стороне не
    должно быть подсказок. Трудные карточки повторяют на следующий день, а лёгкие через неделю. Если ответ занимает
    больше двух строк, сделай из него несколько карточек.
  quiz/SKILL.md: |
    ---
    name: quiz
    description: Instructions for turning a chapter into a short quiz.
    ---

    # Quiz

    Read the chapter and pick the five ideas that the next one builds on. Write one question for each, with three wrong
    answers that a hasty reader would find likely. Do not reuse the wording of the book, or the quiz will test memory
    and not understanding. Give the answers on a page of their own, each with the place where it is explained.

sample-mirror/collection:
  scale-recipe/SKILL.md: *scale-recipe
