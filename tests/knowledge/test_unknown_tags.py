import pytest

from vidtag import CANNOT_BE_JUDGED, Settings, Tag, Video
from vidtag.knowledge import KnowledgeProviders, unknown_queries
from vidtag.plugins.engine import Engine

pytestmark = pytest.mark.usefixtures("loopback_only")


@pytest.fixture
def look_up(services, clip):
    def knowledge(known, unknown):
        engine = Engine(Settings(features="correlogram", filters="rules", expanders="", wait=600))
        with KnowledgeProviders(engine, False).start(Video("", clip, public=True), known, unknown) as lookup:
            return lookup.finish()

    return knowledge


def test_names_in_the_title_come_first_and_words_about_the_whole_video_last(clip):
    names = ["how to beat the last boss", "Hyrule", "Zelda"]
    tags = [Tag("funny").as_general(), Tag("2019").filtered("a date"), Tag("sword")]
    tags += [Tag(name).filtered(CANNOT_BE_JUDGED) for name in names]
    assert unknown_queries(tags, Video("", clip, title="Funny ZELDA run")) == [*reversed(names), "funny"]


def test_their_photos_are_examples_of_them_alone_and_do_not_vote(look_up):
    knowledge = look_up(["wild horses"], ["koala"])
    assert knowledge.examples.tags == [("koala",)] * 6 + [("wild horses",)] * 6
    assert list(knowledge.collection.ids) == list(knowledge.examples.ids[6:])
    assert {photo.id for photo in knowledge.photos} == set(knowledge.examples.ids)


def test_a_services_few_photos_or_one_owners_are_no_examples(look_up, services, photos, tmp_path):
    rows = [f"{photos}/koala {number}.jpg,Zelda,one owner" for number in range(6)]
    rows += [f"{photos}/marsupial {number}.jpg,Hyrule,owner {number}" for number in range(4)]
    (tmp_path / "tags.csv").write_text("\n".join(["file,tags,owner", *rows]))
    services.stock = type(services.stock)(tmp_path)
    assert len(look_up([], ["Zelda", "Hyrule"]).examples) == 0
    assert len(services.requests["images"]) == 10


@pytest.mark.usefixtures("flickr_key", "clock")
@pytest.mark.parametrize(("known", "searched"), [(3, (10, 3)), (33, (7, 33)), (45, (5, 35))])
def test_they_go_first_within_the_quota(look_up, services, known, searched):
    names, words = [f"name{n}" for n in range(20)], [f"word{n}" for n in range(known)]
    look_up(words, names)
    asked = [request.query["text"] for request in services.requests["flickr"]]
    assert asked == names[: searched[0]] + words[: searched[1]]
