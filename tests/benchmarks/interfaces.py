"""Benchmarks of file I/O and of whole processes: reading, saving, loading, and each command."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tagtrellis as tt
from tagtrellis.corpus.metrics import score_spans
from tagtrellis.learning.sentences import get_labels
from tests.benchmarks import visualizer
from tests.benchmarks.measurement import (
    count_tokens,
    load_corpus,
    load_sentences,
    measure_speed,
    print_row,
    print_table_header,
    time_call,
)

ADAPTER_DIRECTORY = Path(__file__).parents[2] / "fixtures/adapters"
# The child reports its peak memory, because the value from wait() includes the parent's memory
# before exec.
PEAK_MEMORY_SCRIPT = """
import atexit, runpy, sys
read_peak_memory = lambda: [line for line in open("/proc/self/status") if "VmHWM" in line]
atexit.register(lambda: print(*read_peak_memory(), file=sys.stderr))
runpy.run_module("tagtrellis_tui", run_name="__main__")
"""


def time_process(*arguments):
    """Run Python with `arguments` up to 7 times; return the minimum wall seconds and the stderr."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    durations = []
    while len(durations) < 7 and sum(durations) < 4:
        start_time = time.perf_counter()
        command = [sys.executable, *map(str, arguments)]
        result = subprocess.run(
            command, capture_output=True, text=True, check=True, env=environment
        )
        durations.append(time.perf_counter() - start_time)
    return min(durations), result.stderr


def benchmark_python_api(data_directory):
    from seqeval.metrics import f1_score

    train_path = data_directory / "ud-english-ewt/train.conllu"
    gold_labels = list(map(get_labels, load_corpus(data_directory, "UNER", "train")))
    print_table_header("From Python", "job", "seconds")
    print_row("read EWT train", time_call(tt.read_corpus, train_path)[1])
    print_row("span F1 on UNER train", time_call(score_spans, gold_labels, gold_labels)[1])
    print_row("the same with seqeval", time_call(f1_score, gold_labels, gold_labels)[1])
    with tempfile.TemporaryDirectory() as directory:
        for name in "en-pos-hmm", "en-pos-crf":
            model, seconds = time_call(tt.load, name)
            print_row(f"load {name}", seconds)
            print_row(
                f"save {name}", time_call(tt.save, model, Path(directory, "model.json.gz"))[1]
            )
    print_row(
        "import tagtrellis, over bare Python",
        time_process("-c", "import tagtrellis")[0] - time_process("-c", "")[0],
    )
    for name, seconds in visualizer.run_benchmarks().items():
        print_row(f"visualizer: {name}", seconds)


def benchmark_large_files(data_directory):
    """Compare the `tag` command with `model.tag`, on EWT's training set in `data_directory`."""
    print_table_header("A large file, tokens/s", "model", "file", "Python", "command", "share")
    for model_name, copy_count in ("en-pos-hmm", 5), ("en-pos-crf", 1):
        model, sentences = tt.load(model_name), load_sentences(data_directory, "train") * copy_count
        contents = {
            "plain text": "".join(" ".join(words) + "\n" for words in sentences).encode(),
            "CoNLL-U": (data_directory / "ud-english-ewt/train.conllu").read_bytes() * copy_count,
        }
        for file_format, content in contents.items():
            with tempfile.NamedTemporaryFile() as file:
                file.write(content)
                file.flush()
                python_speed = measure_speed(model.tag, sentences)
                seconds, _ = time_process(
                    "-m", "tagtrellis_tui", "tag", file.name, "-m", model_name
                )
            command_speed = count_tokens(sentences) / seconds
            print_row(
                f"`{model_name}`",
                file_format,
                python_speed,
                command_speed,
                f"{command_speed / python_speed:.0%}",
            )


def benchmark_commands(data_directory):
    train_path, test_path = (
        data_directory / f"ud-english-ewt/{split}.conllu" for split in ("train", "test")
    )
    with tempfile.TemporaryDirectory() as directory:
        sentence_path, large_path, model_path = (
            Path(directory, name) for name in ("one.txt", "large.conllu", "m.json.gz")
        )
        sentence_path.write_text("Some questioned if Tim Cook's first product would be a hit.\n")
        large_path.write_bytes(train_path.read_bytes() * 10)
        jobs = {
            "tag, one sentence, HMM": ["tag", sentence_path],
            "tag, one sentence, CRF": ["tag", sentence_path, "--model", "en-pos-crf"],
            "tag EWT test, HMM": ["tag", test_path],
            "tag EWT test, CRF": ["tag", test_path, "--model", "en-pos-crf"],
            "tag --marginals EWT test, CRF": [
                "tag",
                test_path,
                "-m",
                "en-pos-crf",
                "--json",
                "--marginals",
            ],
            "tag 10 × EWT train, HMM": ["tag", large_path],
            "eval EWT test, HMM": ["eval", test_path, "--model", "en-pos-hmm"],
            "train hmm, EWT": ["train", "hmm", train_path, "--output", model_path],
            "train hmm, 10 × EWT": ["train", "hmm", large_path, "--output", model_path],
            "train crf, EWT": ["train", "crf", train_path, "--output", model_path],
            "cluster, 100 classes, EWT": [
                "cluster",
                train_path,
                "--classes",
                100,
                "--output",
                model_path,
            ],
            "walk --plain": ["walk", "--plain"],
            "check, the reference adapter": [
                "check",
                "--",
                sys.executable,
                ADAPTER_DIRECTORY / "reference_adapter.py",
            ],
        }
        print_table_header("From the command line, whole process", "command", "seconds", "peak MB")
        for name, arguments in jobs.items():
            seconds, stderr = time_process("-c", PEAK_MEMORY_SCRIPT, *arguments)
            print_row(name, seconds, int(stderr.split()[-2]) // 1024)
