import pytest

from webtui.passages.words import query_words, sentences


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("What does a negative returncode of a child process mean?", "negative returncode child process"),
        ("How do I use os.getcwd() with --dry-run?", "use os.getcwd --dry-run"),
        ('What is "max_wal_size", in C++?', "max_wal_size C++"),
        ("What's the WHERE clause's purpose?", "WHERE clause purpose"),
        ("WHAT IS A SOCKET", "SOCKET"),
        ("Wie hoch ist die Zugspitze?", "hoch Zugspitze"),
        ("Why did the dinosaurs die?", "dinosaurs die"),
        ("os comment", "os comment"),
        ("¿Cuál es la capital de Perú?", "capital Perú"),
        ("超时的默认值是什么？", "超时的默认值"),
        ("what is it?", ""),
        ("", ""),
    ],
)
def test_query_words_keeps_what_carries_meaning(question, words):
    assert query_words(question) == words.split()


@pytest.mark.parametrize(
    "parts",
    [
        ["It is 0.9 by default. ", "Raise it (e.g. To 1). ", "Done"],
        ["Ask J. Smith! ", "Really?"],
        ["既定値は30秒です。", "再試行はしません。"],
    ],
)
def test_sentences_end_where_a_reader_would_stop(parts):
    text = "".join(parts)
    assert [text[start:end] for start, end in sentences(text, 0, len(text))] == parts
