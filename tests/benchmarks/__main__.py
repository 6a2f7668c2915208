"""Print the benchmarks as Markdown tables: `python -m tests.benchmarks DATA [PART...]`.

It needs Linux, the `peers` extra and an idle machine. docs/benchmarks.md has the layout of DATA.
"""

import argparse
from pathlib import Path

from tests.benchmarks import columns, inference, interfaces, optimizations, taggers, unsupervised

BENCHMARKS_BY_PART = {
    "speeds": taggers.benchmark_speeds,
    "accuracy": taggers.benchmark_accuracy,
    "bundled": taggers.benchmark_bundled_models,
    "columns": columns.benchmark_feature_columns,
    "optimizations": optimizations.benchmark_optimizations,
    "decoders": inference.benchmark_decoders,
    "lengths": inference.benchmark_sequence_lengths,
    "widths": inference.benchmark_label_counts,
    "baum-welch": unsupervised.benchmark_baum_welch,
    "induction": unsupervised.benchmark_tag_induction,
    "clusters": unsupervised.benchmark_clusters,
    "python": interfaces.benchmark_python_api,
    "large-files": interfaces.benchmark_large_files,
    "commands": interfaces.benchmark_commands,
}

parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("parts", nargs="*", help=f"default: all of {', '.join(BENCHMARKS_BY_PART)}")
arguments = parser.parse_args()
if unknown_parts := set(arguments.parts) - set(BENCHMARKS_BY_PART):
    parser.error(
        f"each part must be one of {', '.join(BENCHMARKS_BY_PART)}, got {min(unknown_parts)!r}"
    )
for part in arguments.parts or BENCHMARKS_BY_PART:
    BENCHMARKS_BY_PART[part](arguments.data)
