"""Benchmarks that time a workload with and without each optimization."""

import tempfile

from tagtrellis.bundled import BUNDLED_DIRECTORY
from tests.benchmarks.measurement import print_row, print_table_header
from tests.reference.without_optimizations import run_without_optimizations

TIMING_SCRIPT = """
import sys
from pathlib import Path
import tagtrellis as tt
from tagtrellis.bundled import read_catalogue
from tests.benchmarks.measurement import load_sentences, time_call
data_directory, model_directory = map(Path, sys.argv[1:3])
name, job = sys.argv[3:]
sentences = load_sentences(data_directory, "test")
model = tt.load(model_directory / read_catalogue()[name].file)
jobs = {
    "tag": lambda: all(model.tag(words) for words in sentences),
    "marginals": lambda: all(tt.forward_backward(model.trellis(w)).marginals for w in sentences),
    "Baum-Welch": lambda: tt.train_baum_welch(sentences[::2], 17, iterations=1),
}
print(time_call(jobs[job])[1])
"""
BENCHMARK_JOBS = [
    ("pruning", "en-pos-crf", "tag"),
    ("pruning", "en-pos-memm", "tag"),
    ("dot_products", "en-pos-memm", "marginals"),
    ("dot_products", "en-pos-crf", "marginals"),
    ("edge_totals", "en-pos-hmm", "Baum-Welch"),
    ("partial_sums", "en-pos-crf", "tag"),
    ("word_cache", "en-pos-crf", "tag"),
    ("word_cache", "en-pos-hmm", "tag"),
]
ROUND_COUNT = 2


def time_job(removed_optimizations, *arguments):
    with tempfile.TemporaryDirectory() as directory:
        return float(
            run_without_optimizations(removed_optimizations, directory, TIMING_SCRIPT, *arguments)
        )


def benchmark_optimizations(data_directory):
    print_table_header(
        "Optimizations", "optimization", "job", "seconds without", "with", "times as fast"
    )
    for optimization_name, model_name, job_name in BENCHMARK_JOBS:
        round_durations = [
            [
                time_job(
                    removed_optimizations,
                    data_directory.resolve(),
                    BUNDLED_DIRECTORY,
                    model_name,
                    job_name,
                )
                for removed_optimizations in ([optimization_name], [])
            ]
            for _ in range(ROUND_COUNT)
        ]
        unoptimized_seconds, optimized_seconds = map(min, zip(*round_durations, strict=True))
        print_row(
            optimization_name,
            job_name if job_name == "Baum-Welch" else f"{job_name}, `{model_name}`",
            unoptimized_seconds,
            optimized_seconds,
            unoptimized_seconds / optimized_seconds,
        )
