import random
from contextlib import contextmanager

import pytest
from huggingface_hub import constants

import vidtag
from stand_ins import Reply
from vidtag import VidtagError
from vidtag.services import model_hub
from vidtag_plugins.features.siglip import files as siglip_files
from vidtag_plugins.features.siglip.model import BASE

pytestmark = pytest.mark.usefixtures("loopback_only")

CONTENTS = {"config.json": b'{"layers": 2}', "onnx/model.onnx": random.Random(0).randbytes(300_000)}
WEIGHTS = CONTENTS["onnx/model.onnx"]
TOTAL = sum(map(len, CONTENTS.values()))
BROKEN_OFF = Reply(WEIGHTS[:100_000], headers={"Content-Length": len(WEIGHTS)})


@pytest.fixture
def hub(services, monkeypatch):
    template = services.url + "/hub/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    # vidtag sets this before it imports the client, but this module has imported it first.
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    services.model_files = dict(CONTENTS)
    return services


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "model"


@pytest.fixture
def download(hub, folder):
    sizes = {name: len(data) for name, data in CONTENTS.items()}
    return lambda: vidtag.download_model("us/tiny", "a" * 40, sizes, folder, label="Tiny", remedy="Ask us.")


@pytest.fixture
def bar(monkeypatch):
    """The amounts by which the latest progress bar has advanced."""
    amounts = []

    @contextmanager
    def record(label, total):
        amounts.clear()
        yield amounts.append

    monkeypatch.setattr(model_hub, "progress", record)
    return amounts


def contents_of(folder):
    paths = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def ranges(hub):
    return [request.headers["Range"] for request in hub.requests["cdn"]]


def test_the_files_are_downloaded_once_and_each_byte_counts_once(download, hub, folder, bar):
    assert download() == folder
    assert (contents_of(folder), sum(bar)) == (CONTENTS, TOTAL)
    hub.requests.clear()
    download()
    assert not hub.requests


def test_one_line_gives_the_total_before_the_first_byte(download, hub, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(model_hub, "_announcer", model_hub._Announcer())
    caplog.set_level("INFO", "vidtag")
    (tmp_path / "here").mkdir()
    (tmp_path / "here" / "weights").write_bytes(b"12345")
    vidtag.expect_model("b" * 40, {"weights": 5}, tmp_path / "here", label="On disk")
    vidtag.expect_model(
        "b" * 40, {"weights": 1_200_000_000}, tmp_path / "ears", label="Ears", when="if asked"
    )
    vidtag.expect_model("b" * 40, {"weights": 300_000_000}, tmp_path / "eyes", label="Eyes")
    hub.faults["cdn"] = [Reply(status=403), Reply("<html>Log in to this network</html>")]
    with pytest.raises(VidtagError, match="403"):
        download()
    assert not caplog.messages
    with pytest.raises(VidtagError, match="wrong size"):
        download()
    parts = "Ears (1.2 GB, if asked), Eyes (300 MB), Tiny (0 MB)"
    line = f"Downloading up to 1.5 GB of models, once, to {tmp_path}: {parts}"
    assert caplog.messages == [line]
    download()
    vidtag.download_model(
        "us/eyes", "b" * 40, {"config.json": 13}, tmp_path / "eyes", label="Eyes", remedy=""
    )
    assert caplog.messages == [line]


def test_a_broken_connection_is_resumed_in_the_same_run(download, hub, folder, bar):
    hub.faults["cdn"] = [None, BROKEN_OFF]
    download()
    assert ranges(hub) == [None, None, "bytes=100000-"]
    assert (contents_of(folder), sum(bar)) == (CONTENTS, TOTAL)


def test_a_failed_download_is_resumed_by_the_next_run(download, hub, folder, bar):
    hub.faults["cdn"] = [None, BROKEN_OFF, Reply(status=403)]
    with pytest.raises(VidtagError, match=r"^Cannot download the model .*/us/tiny \(HTTP 403\)\. Ask us\.$"):
        download()
    download()
    assert ranges(hub)[3:] == ["bytes=100000-"]
    assert (contents_of(folder), sum(bar)) == (CONTENTS, len(WEIGHTS))


def test_ctrl_c_keeps_what_has_arrived(download, hub, folder, monkeypatch):
    def interrupt(amount):
        if amount > len(CONTENTS["config.json"]):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(model_hub, "progress", contextmanager(lambda *_: (yield interrupt)))
        download()
    (partial,) = folder.rglob("*.part")
    kept = partial.stat().st_size
    download()
    assert ranges(hub)[2:] == [f"bytes={kept}-"]
    assert contents_of(folder) == CONTENTS


def test_a_server_that_ignores_ranges_starts_the_file_again(download, hub, folder, bar):
    hub.faults["cdn"] = [None, BROKEN_OFF, Reply(WEIGHTS)]
    download()
    assert (contents_of(folder), sum(bar)) == (CONTENTS, TOTAL)


def test_a_login_page_is_not_taken_for_part_of_the_model(download, hub, folder):
    hub.faults["cdn"] = [None, BROKEN_OFF, Reply("<html>Log in to this network</html>")]
    with pytest.raises(VidtagError, match="the reply has the wrong size"):
        download()
    download()
    assert ranges(hub)[-1] == "bytes=100000-"
    assert contents_of(folder) == CONTENTS


def test_a_truncated_file_is_replaced(download, folder):
    download()
    (folder / "onnx/model.onnx").write_bytes(b"short")
    download()
    assert contents_of(folder) == CONTENTS


def test_siglip_resumes_and_removes_the_hub_clients_leftovers(hub, folder, monkeypatch):
    monkeypatch.setattr(siglip_files, "file_bytes", lambda model: {"onnx/model.onnx": len(WEIGHTS)})
    monkeypatch.setattr(siglip_files, "own_folder", lambda model: folder)
    leftover = folder / ".cache/huggingface/download/abc.def.12345678.incomplete"
    leftover.parent.mkdir(parents=True)
    leftover.write_bytes(WEIGHTS[:5000])
    hub.faults["cdn"] = [BROKEN_OFF, Reply(status=403)]
    with pytest.raises(VidtagError, match=r"--set siglip2\.folder=DIR"):
        siglip_files.locate(BASE)
    assert contents_of(siglip_files.locate(BASE)) == {"onnx/model.onnx": WEIGHTS}
    assert ranges(hub)[-1] == "bytes=100000-"
