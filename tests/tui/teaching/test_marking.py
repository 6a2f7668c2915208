"""The pytest file of docs/teaching.md marks each part of a submission independently."""

import re
import subprocess
import sys
from pathlib import Path
from random import Random

from tests.test_docs import REPOSITORY_ROOT, find_code_blocks

CORRECT_SOURCE = (Path(__file__).parent / "submission" / "correct.py.txt").read_text("utf-8")
# For each part, an edit that puts one bug in it.
BUGS = {
    "unknown_words": ("(counts[word], word)", "counts[word]"),
    "smoothing": ("k * len(unique_obs)", "k"),
    "hmm": ("smoothing_func(k_e,", "smoothing_func(k_t,"),
    "viterbi": ('score + model.get_trellis_arc("qf", path[-1], observation, last_index)', "score"),
    "memm_features": ("word = document[i]\n", "word = document[0]\n"),
    "mean_f1": ("2 * len(a & b) / (len(a) + len(b))", "len(a & b) / max(len(b), 1)"),
}
PHRASES = "Ann/B-PER Lee/I-PER|Bob/B-PER|Oslo/B-LOC|New/B-LOC York/I-LOC|Acme/B-ORG"
"|saw/O|the/O owl/O|in/O"


def write_corpus(path, sentence_count):
    random = Random(path.name)
    sentences = [
        [*random.choices(PHRASES.split("|"), k=5), f"word{random.randrange(40)}/O"]
        for _ in range(sentence_count)
    ]
    path.write_text("".join(" ".join(phrases) + "\n" for phrases in sentences))


def test_each_submission_fails_only_the_part_with_its_bug(tmp_path):
    (marking_source,) = find_code_blocks(REPOSITORY_ROOT / "docs/teaching.md", "python")
    (tmp_path / "test_homework.py").write_text(marking_source, "utf-8")
    write_corpus(tmp_path / "train.txt", 60)
    write_corpus(tmp_path / "dev.txt", 30)
    (tmp_path / "submissions").mkdir()
    for name, edit in (BUGS | {"correct": ("", "")}).items():
        (tmp_path / "submissions" / f"{name}.py").write_text(CORRECT_SOURCE.replace(*edit))
    command = [sys.executable, "-m", "pytest", "-q", "-rA", "--tb=no", "test_homework.py"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert re.findall(r"^FAILED \S+::test_(\w+)\[(\w+)\]", output, re.M) == [
        (name, name) for name in BUGS
    ], output
    assert output.count("\nPASSED") == len(BUGS) ** 2
