"""Benchmarks of the visualizer's latency: the first frame, a step and a parameter edit.

`python -m tests.benchmarks.visualizer` prints the results. It needs a pseudo-terminal.
"""

import asyncio
import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from random import Random
from statistics import median

from tagtrellis.learning.unsupervised.baum_welch import build_random_hmm
from tagtrellis.learning.unsupervised.unlabelled import parse_sentences
from tagtrellis_tui.visualizer.app import Visualizer
from tagtrellis_tui.walkthrough.model_cache import ModelCache
from tagtrellis_tui.walkthrough.request import Request

TERMINAL_WIDTH, TERMINAL_HEIGHT = 120, 40
STEP_COUNT = 100


def time_first_frame() -> float:
    """Return the seconds from starting `tagtrellis` on a terminal until the trellis is written."""
    master_fd, slave_fd = pty.openpty()
    fcntl.ioctl(
        slave_fd, termios.TIOCSWINSZ, struct.pack("4H", TERMINAL_HEIGHT, TERMINAL_WIDTH, 0, 0)
    )
    start_time, output = time.perf_counter(), b""
    command = [sys.executable, "-m", "tagtrellis_tui"]
    process = subprocess.Popen(command, stdin=slave_fd, stdout=slave_fd, stderr=slave_fd)
    try:
        while b"NNP" not in output:
            if not select.select([master_fd], [], [], 20)[0]:
                raise TimeoutError(f"no first frame; the output ends with {output[-500:]!r}")
            output += os.read(master_fd, 65536)
        return time.perf_counter() - start_time
    finally:
        process.kill()
        process.wait()
        os.close(master_fd)
        os.close(slave_fd)


async def time_step(label_count: int, word_count: int, overlays=()) -> float:
    """Return the median seconds to render a step of a `label_count` × `word_count` trellis."""
    random = Random(0)
    words = [f"word{random.randrange(200)}" for _ in range(word_count)]
    model_cache = ModelCache()
    model_name = model_cache.register_model(
        build_random_hmm(label_count, parse_sentences([words]))
    )  # so that every cell is possible
    app = Visualizer(lambda: Request(words, model_name), model_cache, overlays=overlays)
    async with app.run_test(size=(TERMINAL_WIDTH, TERMINAL_HEIGHT)) as pilot:
        while app.controller.manager.is_loading:
            await pilot.pause(0.05)
        session, durations = app.controller.manager.session, []
        session.seek_step(
            label_count * word_count - STEP_COUNT
        )  # the last columns, where the paths are longest
        for _ in range(STEP_COUNT):
            await pilot.pause(0)
            start_time = time.perf_counter()
            session.move_horizontally(1)
            app.controller.redraw_dashboard()
            app.screen._compositor.render_full_update().render_segments(app.console)
            durations.append(time.perf_counter() - start_time)
    return median(durations)


async def time_edit() -> float:
    """Return the median seconds from a parameter edit to the rendered terminal output."""
    words = ["The", "old", "man", "the", "boats", "."]
    app = Visualizer(lambda: Request(words, "classroom"), ModelCache(), overlays=["model"])
    async with app.run_test(size=(TERMINAL_WIDTH, TERMINAL_HEIGHT)) as pilot:
        while app.controller.manager.is_loading:
            await pilot.pause(0.05)
        await app.controller.run_command(
            lambda controller: controller.parameters.select_next_table()
        )
        durations = []
        for n in range(20):
            start_time = time.perf_counter()
            app.controller.adjust_selection(1 if n % 2 else -1)
            app.controller.redraw_dashboard()
            while app.controller.manager.is_loading:
                await asyncio.sleep(0.001)
            app.screen._compositor.render_full_update().render_segments(app.console)
            durations.append(time.perf_counter() - start_time)
    return median(durations)


def run_benchmarks() -> dict[str, float]:
    return {
        "first frame": median(time_first_frame() for _ in range(5)),
        "step, 17 × 12": asyncio.run(time_step(17, 12)),
        "step, 49 × 1,000": asyncio.run(time_step(49, 1000)),
        "step, with the model's tables": asyncio.run(time_step(8, 20, ["model", "pointers"])),
        "edit, classroom": asyncio.run(time_edit()),
    }


if __name__ == "__main__":
    for name, seconds in run_benchmarks().items():
        print(f"{name:<32}{seconds * 1000:7.1f} ms")
