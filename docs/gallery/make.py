"""Makes the gallery's pictures again from its commands: python docs/gallery/make.py"""

import io
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

HERE = Path(__file__).parent
ENTRY = re.compile(r"^### (\w+)\.net\n.*?```sh\n(.*?)```", re.MULTILINE | re.DOTALL)


def main() -> None:
    gallery = (HERE.parent / "gallery.md").read_text(encoding="utf-8")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for model, lines in ENTRY.findall(gallery):
            for line in lines.splitlines():
                subprocess.run(shlex.split(line), cwd=folder, check=True, capture_output=True)
            page = browser.new_page(viewport={"width": 1000, "height": 760})
            page.goto(Path(folder, "run.html").as_uri())
            picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
            picture.quantize(128, Image.Quantize.FASTOCTREE).save(HERE / f"{model}.png", optimize=True)
            page.close()


if __name__ == "__main__":
    main()
