import pytest

from timed_text import facts, heading, screen, speech, written
from vidtag.scoring.phrases.content import VideoContent


def phrases(*transcripts):
    return {phrase.text for phrase in VideoContent(transcripts, facts(120)).phrases.values()}


def headings(*lines):
    return [block.text for block in VideoContent([screen(*lines)], facts(120)).headings]


@pytest.mark.parametrize(
    ("language", "sentence", "wanted", "unwanted"),
    [
        ("en", "Then we season the lamb with black pepper.", {"lamb", "black pepper"}, {"season", "then"}),
        (
            "en",
            "She joined the Bank of England before Apollo 11.",
            {"Bank of England", "Apollo 11"},
            {"joined"},
        ),
        ("en", "There are a lot of good things to try today.", set(), {"lot", "things", "good things"}),
        ("es", "Hoy vamos a preparar una tortilla de patatas.", {"tortilla de patatas"}, {"preparar"}),
        ("fr", "Nous allons préparer une tarte tatin.", {"tarte tatin"}, {"préparer", "allons"}),
        ("de", "Heute backen wir einen saftigen Apfelstrudel.", {"Apfelstrudel"}, {"backen", "heute"}),
        ("ru", "Сегодня мы будем готовить борщ.", {"борщ"}, {"готовить", "сегодня"}),
        ("zh", "今天我们去故宫看熊猫", {"故宫", "熊猫"}, {"今天", "我们", "宫看"}),
        ("ja", "今日は京都でラーメンを食べます", {"京都", "ラーメン"}, {"今日", "ます"}),
    ],
)
def test_the_phrases_of_a_sentence_are_its_nouns(language, sentence, wanted, unwanted):
    found = phrases(speech([sentence], language))
    assert wanted <= found and not unwanted & found


def test_what_a_recogniser_spelled_by_ear_is_no_phrase():
    heard = speech(["We serve gnochy with pesto and halloumi."], doubts={"halloumi": 0.3})
    assert phrases(heard) == {"pesto"}
    assert "halloumi" in phrases(heard, screen(written("Grilled halloumi", 0, 5)))


def test_the_screen_overrules_a_word_that_sounds_like_it():
    heard = speech(["We flew over the lines of Nascar."], doubts={"Nascar": 0.8})
    assert "Nascar" in phrases(heard)
    assert "Nascar" not in phrases(heard, screen(heading("Nazca desert", 0, 9)))


def test_a_misread_or_cut_off_word_is_no_phrase():
    lines = [
        heading("Photosynthesis", 0, 20),
        written("Chlorophvll", 0, 20, top=0.3, height=0.06, confidence=0.85),
        written("Photosynthe", 30, 50, top=0.05, height=0.1),
        written("ochondria", 60, 80, left=0.0, height=0.1),
    ]
    assert phrases(screen(*lines)) == {"Photosynthesis"}


def test_the_furniture_of_the_screen_is_no_phrase():
    labels = [
        "Gradient",
        "Brush",
        "Lasso",
        "Clipboard",
        "Palette",
        "Canvas",
        "Eraser",
        "Magnet",
        "Ruler",
        "Swatches",
        "Histogram",
    ]
    lines = [
        *(written(label, 0, 40, 0.3 + 0.04 * row, 0.025, left=0.45) for row, label in enumerate(labels)),
        heading("Watercolour portraits", 0, 40),
        heading("Like and subscribe", 50, 60),
        heading("File Edit View Help", 70, 80),
        written("Acme Studio", 0, 120, top=0.9, height=0.06, left=0.8),
        written("total = price(basket);", 90, 110, height=0.08),
    ]
    assert phrases(screen(*lines)) == {"watercolour portraits", "watercolour", "portraits"}


def test_the_value_beside_a_secrets_label_is_no_phrase():
    value = written("Purple Walrus", 0, 9, height=0.08, left=0.5)
    assert "Purple Walrus" in phrases(screen(value))
    assert not phrases(screen(written("Password", 0, 9, height=0.08), value))


def test_a_heading_is_the_line_that_leads_its_slide():
    slide = [heading("Plate tectonics", 0, 30), written("Subduction zones", 0, 30, height=0.06)]
    typed = [heading("Volc", 30, 31), heading("Volcanic arcs", 31, 60)]
    listed = [
        written(f"{n}. {rock}", 31, 60, 0.3 + n / 10) for n, rock in enumerate(["Basalt", "Granite"], 1)
    ]
    captions = [
        written(f"and then the {word} moves", n, n + 2, 0.85, 0.07)
        for n, word in [(70, "crust"), (72, "plate")]
    ]
    assert headings(*slide, *typed, *listed, *captions) == ["Plate tectonics", "Volcanic arcs"]
