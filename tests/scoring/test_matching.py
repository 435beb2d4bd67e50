"""Which words count as a mention of a tag."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidtag import Line, Tag, TimedText, Transcript, Word
from vidtag.scoring.matching.mentions import MentionFinder
from vidtag_plugins.filters.rules import Rules


def find(tag, *lines, kind="said", language="en"):
    lines = [
        Line(line, 10 * n, 10 * n + 4) if isinstance(line, str) else line for n, line in enumerate(lines)
    ]
    finder = MentionFinder([Transcript("test", kind, TimedText(tuple(lines), language))])
    return finder.find(Rules().filter([Tag(tag)], None)[0])[0]


@pytest.mark.parametrize(
    ("tag", "text"),
    [
        ("Koala", "a KOALA sleeps"),
        ("koalas", "one koala sleeps"),
        ("puppy", "three puppies"),
        ("mouse", "the mice ran"),
        ("surfing", "we surfed all day"),
        ("colour grading", "color grading is next"),
        ("Noether", "Noether's theorem"),
        ("cafe creme", "a café crème, please"),
        ("Beyoncé", "and then Beyonce sang"),
        ("garbage collection", "the collection of garbage"),
        ("bread baking", "today we are baking bread"),
        ("salt and pepper", "add salt, pepper and oil"),
        ("sourdoughstarter", "feed the sourdough starter"),
        ("#WildHorses", "these wild horses run"),
        ("note book", "open the notebook"),
        ("wifi", "the Wi-Fi is down"),
        ("USA", "made in the U.S.A."),
        ("7 wonders", "the seven wonders of the world"),
        ("ps5", "the PS 5 is here"),
        ("C++", "written in C++ today"),
        ("how to make tiramisu for beginners", "this tiramisu is easy"),
        ("lentil recipes", "rinse the lentils"),
        ("Ada Lovelace (Mathematician)", "as Ada Lovelace wrote"),
        ("CLIP", "the CLIP model has two towers"),
        ("mediteranean", "across the Mediterranean"),
        ("Schwarzenegger", "starring Schwarzeneger"),
        ("Tchaikovsky", "music by Chaikovsky"),
        ("Wozniak", "with Steve Was Niak"),
        ("Usain Bolt", "the sprinter Hussain Bolt"),
    ],
)
def test_a_mention(tag, text):
    assert find(tag, text)


@pytest.mark.parametrize(
    ("tag", "text"),
    [
        ("car", "put the card down"),
        ("cat", "the category of education"),
        ("art", "start the party"),
        ("chicken sliders", "cheesesteak sliders beat chicken"),
        ("chicken sliders", "chicken wings and beef sliders"),
        ("red car", "a red house near the old car"),
        ("peanut butter", "peanuts and butter"),
        ("apple pie", "I ate an apple. Pie came later"),
        ("north korea", "a trip to South Korea"),
        ("Austria", "we flew to Australia"),
        ("Iran", "news from Iraq"),
        ("flower", "sift the flour"),
        ("cheesecake", "a cheesesteak"),
        ("iphone 12", "the iPhone 13 is here"),
        ("216", "from 21 6 remain"),
        ("C++", "written in C today"),
        ("therapist", "they caught the rapist"),
        ("university", "the universe is large"),
        ("wedding", "we'd better go"),
        ("The Office", "at my office"),
        ("One Piece", "a piece of cake"),
        ("world today", "all over the world"),
        ("Michelle Obama", "Barack Obama spoke"),
    ],
)
def test_no_mention(tag, text):
    assert not find(tag, text)


@pytest.mark.parametrize(
    ("language", "tag", "text", "found"),
    [
        ("es", "canción", "dos canciones nuevas", True),
        ("de", "Haus", "die alten Häuser", True),
        ("fr", "éléphant", "voici l'éléphant", True),
        ("ru", "собака", "он видел собаку", True),
        ("ru", "Tolstoy", "так писал Толстой", True),
        ("tr", "istanbul", "İSTANBUL çok güzel", True),
        ("ko", "김치", "저는 김치를 좋아해요", True),
        ("zh", "长城", "我们去了長城玩", True),
        ("zh", "周杰伦", "这是周杰轮的歌", True),
        ("zh", "足球比赛", "足球很好玩，篮球比赛也是", False),
        ("ja", "東京タワー", "今日は東京タワーに行きます", True),
        ("ja", "カー", "カードを見せて", False),
        ("th", "แมว", "ฉันรักแมวมาก", True),
        ("hi", "कम", "काम करो", False),
    ],
)
def test_other_languages(language, tag, text, found):
    assert bool(find(tag, text, language=language)) == found


def test_a_surname_counts_only_with_the_full_name_in_the_video():
    alone, full = "Later Lovelace saw more", "This is Ada Lovelace"
    assert not find("Ada Lovelace", alone)
    assert len(find("Ada Lovelace", full, alone)) == 2
    assert len(find("Ada Lovelace", full, "Her husband William Lovelace left")) == 1
    assert len(find("Lake Geneva", "We sailed on Lake Geneva", "then went to Geneva")) == 1


def test_a_misheard_name_is_likelier_where_it_is_also_spelled_right():
    [alone] = find("Nietzsche", "as Nitzsche wrote")
    confirmed, _ = find("Nietzsche", "as Nitzsche wrote", "by Nietzsche")
    assert confirmed.score > alone.score


def test_a_mention_has_its_words_own_times_and_only_a_few_around_it():
    texts = [*"abcdef", "wild", "horses", *"ghijkl"]
    words = tuple(Word(f" {text}", second, second + 0.5) for second, text in enumerate(texts))
    [mention] = find("wild horses", Line(" ".join(texts), 0, 14, words=words))
    assert (mention.kind, mention.start, mention.end) == ("said", 6, 7.5)
    assert mention.text == "c d e f wild horses g h i j"


def test_a_phrase_runs_on_into_the_next_caption_but_not_across_a_pause():
    assert find("wild horses", Line("these wild", 0, 2), Line("horses run", 2, 4))
    assert not find("wild horses", Line("these wild", 0, 2), Line("horses run", 9, 11))


def test_written_lines_read_as_one_only_if_they_are_together():
    upper = Line("Topological", 0, 9, box=(0.3, 0.1, 0.7, 0.2))
    under, far = (Line("Sorting", 4, 12, box=(0.4, top, 0.6, top + 0.1)) for top in (0.22, 0.8))
    [mention] = find("topological sorting", upper, under, kind="written")
    assert (mention.start, mention.end, mention.region) == (4, 9, (0.3, 0.1, 0.7, 0.32))
    assert not find("topological sorting", upper, far, kind="written")


def test_text_read_without_its_spaces():
    assert find("bubble sort", "BUBBLESORTALGORITHM", kind="written")
    assert not find("point", "PowerPoint", kind="written")


def test_writing_that_flickers_is_one_mention():
    [mention] = find("koala", Line("Koala", 0, 3), Line("Koala", 3.5, 6), kind="written")
    assert (mention.start, mention.end) == (0, 6)


def test_a_chant_takes_no_longer_than_other_words():
    [mention] = find("na " * 20, "na " * 300)
    assert (mention.start, mention.end) == (0, 4)


WORDS = st.lists(
    st.sampled_from(["koala", "the", "Łódź", "東京", "runs", "42", "don't", "собака"]),
    min_size=1,
    max_size=12,
)


@given(WORDS, WORDS, WORDS, st.sampled_from(["said", "written"]))
def test_any_tag_is_found_where_it_stands_word_for_word(before, tag, after, kind):
    text = " ".join([*before, *tag, *after])
    finder = MentionFinder([Transcript("test", kind, TimedText((Line(text, 1, 5),)))])
    mentions, _ = finder.find(Tag(" ".join(tag)))
    assert mentions and all(1 <= each.start < each.end <= 5.1 for each in mentions)


@given(st.text(max_size=30), st.lists(st.text(max_size=60), max_size=4), st.sampled_from([None, "xx", "ru"]))
def test_any_text_gives_mentions_in_order_with_probabilities(tag, lines, language):
    for kind in ("said", "written"):
        mentions = find(tag or "x", *lines, tag, kind=kind, language=language)
        assert [each.start for each in mentions] == sorted(each.start for each in mentions)
        assert all(0.5 <= each.score <= 1 for each in mentions)
