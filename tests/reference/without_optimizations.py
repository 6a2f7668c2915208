"""The source edits that remove each optimization, as its module describes them.

The tests and the benchmark run a copy of the reference with these edits applied.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import tagtrellis

REMOVAL_EDITS = {
    "pruning": [(r"viterbi\(prune_trellis\(trellis\)\)", "viterbi(trellis)")],
    "dot_products": [(r"^ +if sums := compute_\w+_sums.*\n.*\n", "")],
    "edge_totals": [(r"^ +positions = add_by_dot_products\(.*\n", "")],
    "partial_sums": [(r"= list_partial_sums\(weights, features\)", "= None")],
    "word_cache": [(r"^ +@cache_by_word\n", "")],
}


def run_without_optimizations(optimizations, directory, program, *arguments):
    """Return the stdout of the Python source `program`, run with `arguments`.

    It imports a copy of the reference in `directory`, from which `optimizations` are removed.
    """
    package_copy = Path(directory, "tagtrellis")
    ignore_files = shutil.ignore_patterns("__pycache__", "*.gz")
    shutil.copytree(Path(tagtrellis.__file__).parent, package_copy, ignore=ignore_files)
    for pattern, replacement in (edit for name in optimizations for edit in REMOVAL_EDITS[name]):
        edit_count = 0
        for path in package_copy.rglob("*.py"):
            source, match_count = re.subn(pattern, replacement, path.read_text("utf-8"), flags=re.M)
            path.write_text(source, "utf-8")
            edit_count += match_count
        assert edit_count, f"{pattern} no longer matches the reference"
    search_path = os.pathsep.join([str(directory), str(Path(__file__).parents[2])])
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.check_output(command, env=os.environ | {"PYTHONPATH": search_path}, text=True)
