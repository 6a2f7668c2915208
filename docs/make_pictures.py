"""Generate the images in docs/images from the real app: `python docs/make_pictures.py`.

It needs rsvg-convert, ImageMagick's convert, the Fira Code font, chromium and playwright.
"""

import argparse
import asyncio
import html
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tagtrellis_tui import show
from tagtrellis_tui.commands import walk

POS_SENTENCE = "Time flies like an arrow"
NER_SENTENCE = "Tim Cook met Ann Lee in New York"
TERMINAL_SIZES = {"viterbi": (80, 24), "greedy": (80, 24), "code": (110, 38), "memm": (120, 40)}
CHARACTER_WIDTH = 12.2  # the width of a character in Textual's screenshots
# For each picture, the arguments of `tagtrellis walk` and then the keys to press.
PICTURE_INPUTS = {
    "viterbi": ([], "home ] ] ] right right right right"),
    "greedy": ([], "end g"),
    "beam": ([POS_SENTENCE, "-m", "en-pos-hmm", "--view", "beam"], "home ] ] ] ] ]"),
    "forward": ([], "f home ] ] ] right"),
    "marginals": ([POS_SENTENCE, "-m", "en-pos-crf"], "end f"),
    "k-best": ([], "n right"),
    "why-not": (["--pin", "back=RB"], ""),
    "compare": (["I know that dogs bark", "-m", "en-pos-hmm"], "end c home"),
    "trigram": ([POS_SENTENCE, "-m", "en-pos-trigram"], "home ] ] ]"),
    "memm": ([POS_SENTENCE, "-m", "en-pos-memm"], "end L"),
    "crf": ([POS_SENTENCE, "-m", "en-pos-crf"], "end L"),
    "entities": ([NER_SENTENCE, "-m", "en-ner-crf"], "end"),
    "pointers": (["--pointers"], "end left left left"),
    "editing": (["-m", "hot-cold", "--view", "model"], "tab down right enter 0 . 6 enter"),
    "code": ([], "home ] ] right s"),
    "counts": (["--view", "counts"], "home ] ] ] ] ] ] ] right right right"),
    "perceptron": (["--view", "perceptron"], "right right right"),
    "crf-training": (["--view", "crf"], "] right right right"),
    "baum-welch": (["--view", "baum-welch"], "end"),
    "quiz": (["--view", "quiz"], "3 right 1 . 6 e - 1 1 enter right 2"),
}
ANIMATION_KEYS = ["home", *["right"] * 21, "g"]
FRAME_SECONDS = {0: 8, 1: 3, 5: 12, 15: 3, 16: 3, 21: 4, 22: 5}  # of the frames with a new idea


async def capture_screenshots(arguments, key_groups, terminal_size):
    """Run `walk` with `arguments`, and return an SVG screenshot after each of `key_groups`."""
    parser = argparse.ArgumentParser()
    walk.add_arguments(parser)
    app, svgs = walk.build_visualizer(parser.parse_args(arguments)), []
    async with app.run_test(size=terminal_size) as pilot:
        for keys in key_groups:
            for key in [None, *keys.split()]:
                await (pilot.press(key) if key else pilot.pause())
                while app.controller.manager.is_loading:
                    await pilot.pause(0.05)
            await pilot.pause()
            svgs.append(app.export_screenshot())
    return svgs


def split_text_element(match):
    """Return one SVG text element per character of `match`.

    Otherwise rsvg-convert forms ligatures, and misaligns the text because it ignores textLength.
    """
    style, x, y, text = match.groups()
    return "".join(
        f'<text class="{style}" x="{float(x) + n * CHARACTER_WIDTH:.1f}" y="{y}">'
        f"{html.escape(character)}</text>"
        for n, character in enumerate(html.unescape(text))
        if not character.isspace()
    )


def write_png(svg, path, width=1100):
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    text_pattern = r'<text class="([^"]+)" x="([^"]+)" y="([^"]+)" textLength[^>]*>([^<]*)</text>'
    svg = re.sub(text_pattern, split_text_element, svg)
    png_result = subprocess.run(
        ["rsvg-convert", "-w", str(width)], input=svg.encode(), capture_output=True, check=True
    )
    quantize_command = ["convert", "-", "-strip", "+dither", "-colors", "96", f"PNG8:{path}"]
    subprocess.run(quantize_command, input=png_result.stdout, check=True)


def write_animation(path):
    with tempfile.TemporaryDirectory() as directory:
        command, svgs = ["convert"], asyncio.run(capture_screenshots([], ANIMATION_KEYS, (80, 24)))
        for n, svg in enumerate(svgs):
            write_png(svg, f"{directory}/{n}.png", 900)
            command += ["-delay", f"{100 * FRAME_SECONDS.get(n, 0.5):.0f}", f"{directory}/{n}.png"]
        subprocess.run([*command, "-loop", "0", "-layers", "Optimize", path], check=True)


def capture_web_page(path):
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 660})
        page.set_content(show("hot-cold").html)
        for _ in range(5):
            page.click("#next")
        page.screenshot(path=path)


def main():
    os.environ.pop("NO_COLOR", None)
    directory = Path(__file__).parent / "images"
    directory.mkdir(exist_ok=True)
    for name, (arguments, keys) in PICTURE_INPUTS.items():
        terminal_size = TERMINAL_SIZES.get(name, (100, 30))
        write_png(
            *asyncio.run(capture_screenshots(arguments, [keys], terminal_size)),
            directory / f"{name}.png",
        )
    capture_web_page(directory / "page.png")
    write_animation(directory / "viterbi.gif")


if __name__ == "__main__":
    main()
