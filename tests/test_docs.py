"""The manual's examples run, and its links and code references resolve."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY_ROOT = Path(__file__).parents[1]
PAGES = [REPOSITORY_ROOT / "README.md", *sorted((REPOSITORY_ROOT / "docs").glob("*.md"))]


def find_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def parametrize_pages_with(language):
    pages = [page for page in PAGES if find_code_blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@parametrize_pages_with("pycon")
def test_python_examples_give_the_documented_output(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = "\n".join(find_code_blocks(page, "pycon"))
    test = doctest.DocTestParser().get_doctest(examples, {"__name__": "__main__"}, page.name, "", 0)
    failure_count, example_count = doctest.DocTestRunner().run(test)
    assert example_count and not failure_count


@pytest.mark.skipif(not shutil.which("bash"), reason="the examples are for a POSIX shell")
@parametrize_pages_with("console")
def test_shell_examples_give_the_documented_output(page, tmp_path):
    """Assert the exit status and the documented output lines of each shell command in `page`."""
    search_path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for block in find_code_blocks(page, "console"):
        for command, expected_output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            result = subprocess.run(
                ["bash", "-c", command],
                cwd=tmp_path,
                env=os.environ | {"PATH": search_path},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
            )
            expected_status = 1 if "NOT OK" in expected_output else 0
            assert result.returncode == expected_status, (command, result.stderr)
            actual_lines = {" ".join(line.split()) for line in result.stdout.splitlines()}
            for line in (" ".join(line.split()) for line in expected_output.splitlines()):
                assert line in actual_lines | {"", "..."}, (command, result.stdout)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_link_targets_and_anchors_exist(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target_path = page.parent / target if target else page
        assert target_path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", target_path.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_reading_guide_cites_existing_equations_and_functions():
    guide = (REPOSITORY_ROOT / "docs/reading-guide.md").read_text("utf-8")
    rows = re.findall(r"^\| \[.*?\]\((.*?)\) \|(.*?)\| (`.*?) \|", guide, re.M)
    assert len(rows) > 30
    for module, equations, functions in rows:
        source = (REPOSITORY_ROOT / "docs" / module).read_text("utf-8")
        assert all(label in source for label in equations.split()), module
        for name in re.findall(r"`(\w+)`", functions):
            assert re.search(rf"^(def|class) {name}\b", source, re.M), name
