"""The size of a long video's page, and how long Chromium takes to show it.

python benchmarks/page.py [--shots 2000] [--keep page.html]

The pictures are the sample video's. The scores are random, and more crowded than a real video's.
"""

import argparse
import random
import shutil
import statistics
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import vidtag
from vidtag import Footage, Keyframe, Result, Shot, TagResult, VideoFacts

SAMPLE = Path(__file__).parents[1] / "data" / "sample.mp4"
OWN_TAGS, WORDS, WORDS_A_SHOT, SECONDS = 30, 800, 40, 3.6
SLIDE = """const slider = document.getElementById("video-threshold");
slider.value = 0.6;
slider.dispatchEvent(new Event("input"))"""
DRAWN = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def long_result(count: int) -> Result:
    chance = random.Random(0)
    shots = [Shot(round(n * SECONDS, 3), round((n + 1) * SECONDS, 3)) for n in range(count)]
    keyframes = [Keyframe(shot.start + 1, shot.start, shot.end, n) for n, shot in enumerate(shots)]

    def tag(name: str, origin: str, share: float) -> TagResult:
        scores = {n: round(chance.random() ** 5, 4) for n in range(count) if chance.random() < share}
        return TagResult(name, origin, "not-seen", scores=scores)

    tags = [tag(f"tag {n}", "video", 1) for n in range(OWN_TAGS)]
    tags += [tag(f"word {n}", "suggested", WORDS_A_SHOT / WORDS) for n in range(WORDS)]
    video = VideoFacts(str(SAMPLE), "A long video", None, shots[-1].end, str(SAMPLE))
    result = vidtag.at_threshold(Result(video, tuple(shots), tuple(tags), tuple(keyframes)), 0.5)
    pictures = [vidtag.to_jpeg(picture, 384) for picture in Footage(SAMPLE).pictures(range(24))]
    return replace(result, thumbnails=list(islice(cycle(pictures), count)))


def measure(browser: Browser, path: Path) -> tuple[float, float, float]:
    """Seconds to open the page, the processor time of that, and the processor time of a new threshold."""
    with browser.new_page() as page:
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable")

        def processor_time() -> float:
            page.evaluate(DRAWN)
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")

        page.goto(path.absolute().as_uri())
        opening = processor_time()
        opened = page.evaluate("performance.now()") / 1000
        page.evaluate(SLIDE)
        return opened, opening, processor_time() - opening


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shots", type=int, default=2000)
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    result = long_result(arguments.shots)
    with tempfile.TemporaryDirectory() as folder:
        path, began = arguments.keep or Path(folder, "page.html"), time.process_time()
        vidtag.export(result, path)
        spans = sum(len(tag.spans) for tag in result.tags)
        print(f"{arguments.shots:,} shots, {spans:,} spans: {path.stat().st_size / 1e6:.1f} MB")
        print(f"written in {time.process_time() - began:.1f} s of processor time")
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            runs = [measure(browser, path) for _ in range(3)]
    opened, opening, sliding = map(statistics.median, zip(*runs, strict=True))
    print(f"opens in {opened:.2f} s, with {opening:.2f} s of the page's processor time")
    print(f"a new threshold takes {sliding:.2f} s of processor time")


if __name__ == "__main__":
    main()
