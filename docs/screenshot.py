"""Makes page.png, the README's picture of the sample video's page: python docs/screenshot.py"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import vidtag

DOCS = Path(__file__).parent

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    path = Path(folder, "page.html")
    vidtag.export(vidtag.localize(DOCS.parent / "data" / "sample.mp4", corrections=False), path)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 760})
    page.goto(path.as_uri())
    page.wait_for_selector("video")
    page.locator(".mention[title^='Summer Palace']").click()
    page.wait_for_function("document.querySelector('video').currentTime > 6.5")
    # The controls would cover the caption.
    page.evaluate("const video = document.querySelector('video'); video.pause(); video.controls = false")
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(method=Image.Quantize.MEDIANCUT, kmeans=2).save(DOCS / "page.png", optimize=True)
