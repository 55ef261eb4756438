"""Notes in other languages, and the pages of a vault."""

import pytest
from distilling_support import bullets, memory

from agent_memsearch.language.words import as_typed, fold
from support import run, write

FILLER = bullets("Cleaned the store room.", "Did the quarterly accounts.", "The user looked into a failing request.")


def first(root, question, session="main"):
    return next(iter(memory(root).search(question, session=session)), None)


@pytest.mark.parametrize(
    ("line", "others", "question"),
    [
        ("Договорились с бухгалтером о встрече.", ["Купили бумагу для принтера.", "Убрали кладовку."], "бухгалтеру"),
        ("Pagamos las facturas atrasadas.", ["Limpiamos el almacén.", "Compramos papel."], "factura atrasada"),
        ("Zadzwonić do Michała z Łodzi.", ["Kupić papier.", "Posprzątać magazyn."], "michala lodzi"),
        ("زُرْنَا المَكْتَبَة صباحا", ["اشترينا ورقا للطابعة", "نظفنا المخزن"], "المكتبة"),
        ("Renamed fetchUserProfile in the client.", ["The user has a new desk."], "user profile"),
        ("Lunch with Quarnby.", ["Quarterly figures are due.", "A quarrel about the quarry."], "Quarnby"),
        ("Asked [[Orla Finch|the vet]] about the dose.", ["Asked about finches.", "Orla is a name."], "Orla Finch"),
    ],
)
def test_a_word_is_found_as_people_type_it(root, line, others, question):
    write(root, {"memory/2026-01-05.md": bullets(line), "memory/2026-03-14.md": FILLER + bullets(*others)})
    assert first(root, question).text == f"- {line}"


@pytest.mark.parametrize(("one", "other"), [("काम", "कम"), ("ข้าว", "ขาว")])
def test_marks_that_spell_a_word_stay(one, other):
    assert as_typed(fold(one)) != as_typed(fold(other))


@pytest.mark.parametrize("question", ["Что мы делали вчера?", "¿Qué hicimos ayer?", "어제 뭐 했지?"])
def test_yesterday_is_a_day_in_any_language(root, question):
    write(root, {"memory/2026-03-14.md": bullets("Moved the printer."), "memory/2026-02-11.md": FILLER})
    assert first(root, question).path == "memory/2026-03-14.md"


def test_values_in_front_matter_are_found_and_a_private_pages_only_by_the_owner(root):
    page = "---\nemployer: Northwind Ferries\nphone: +44 20 7946 0011\n{}---\nMet at the fair.\n"
    write(root, {"memory/people/Orla.md": page.format(""), "memory/2026-03-14.md": FILLER})
    found = first(root, "Orla's employer")
    assert "Northwind" in found.text and (found.path, found.start_line) == ("memory/people/Orla.md", 2)
    write(root, {"memory/people/Orla.md": page.format("private: true\n")})
    assert "Northwind" in run(root, "query", "Northwind").stdout
    assert "Northwind" not in run(root, "query", "employer Ferries", "--session", "group").stdout


@pytest.mark.parametrize("text", ["", "# Renew the passport\n", "---\ntags: [todo]\n---\n"])
def test_a_note_that_is_only_a_title_is_found(root, text):
    write(root, {"memory/Renew the passport.md": text, "memory/2026-03-14.md": FILLER})
    assert first(root, "passport").path == "memory/Renew the passport.md"


def test_a_drawings_words_are_indexed_and_its_data_is_not(root):
    data = "\n\n".join(["N4KAkARALgngDgUwgLgAQQQDwMYEMA2AlgCYBOuA7hADTgQBuCpAzoQPYB2K" * 4] * 50)
    drawing = (
        f"---\nexcalidraw-plugin: parsed\n---\n## Text Elements\nLoad balancer\n\n```compressed-json\n{data}\n```\n"
    )
    write(root, {"memory/network.md": drawing})
    assert [each.text for each in memory(root).search("load balancer", session="main")] == ["Load balancer"]


def test_a_line_is_cited_in_its_original_and_not_in_a_copy_named_after_that(root):
    names = ["memory/suppliers-short.md", "memory/suppliers.md", "memory/old-suppliers.md"]
    write(root, dict.fromkeys(names, "# Suppliers\n- The flour comes from the mill at Ashby.\n"))
    assert memory(root).search("flour", session="main")[0].path == "memory/suppliers.md"
