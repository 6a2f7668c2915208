"""Architecture rules: dependencies, import order, lazy imports and docstrings."""

import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path

import pytest

import tagtrellis

REPOSITORY_ROOT = Path(__file__).parents[2]
# Each module or package may import those before it.
LAYERS = [
    "errors", "tokens", "validation", "memory", "files", "spans", "transitions", "trellis",
    "score_tables", "corpus", "inference", "features", "models", "learning", "bundled", "storage",
    "label_bias",
]  # fmt: skip


def iter_imports(directory):
    for path in (REPOSITORY_ROOT / directory).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield path, node.module


@pytest.mark.parametrize(
    ("directory", "project_packages"),
    [
        ("reference", {"tagtrellis"}),
        ("fixtures/tagtrellis_fixtures", {"tagtrellis", "tagtrellis_fixtures"}),
    ],
)
def test_only_the_standard_library_is_imported(directory, project_packages):
    imported_packages = {module.split(".")[0] for _, module in iter_imports(directory)}
    assert imported_packages - sys.stdlib_module_names == project_packages


def test_modules_import_only_from_lower_layers():
    for path, module in iter_imports("reference"):
        importing_module = (
            path.relative_to(REPOSITORY_ROOT / "reference/tagtrellis").parts[0].removesuffix(".py")
        )
        package, imported_module, *_ = [*module.split("."), ""]
        if package != "tagtrellis" or importing_module == "__init__" or path.name == "build.py":
            continue
        # `optimizations` is in the same layer as `inference`, which calls it.
        names = imported_module or "validation", importing_module
        layers = (name.replace("optimizations", "inference") for name in names)
        imported_index, importer_index = map(LAYERS.index, layers)
        assert imported_index <= importer_index, f"{path} imports {module}"


@pytest.mark.parametrize("root", ["reference", "fixtures/tagtrellis_fixtures", "tui"])
def test_no_module_imports_itself_through_others(root):
    graph = defaultdict(set)
    for path, module in iter_imports(root):
        if path.name != "__init__.py":
            graph[".".join(path.relative_to(REPOSITORY_ROOT).with_suffix("").parts[1:])].add(module)
    assert len(list(TopologicalSorter(graph).static_order())) > 50


def test_packages_of_the_user_interface_have_no_import_cycle():
    graph = defaultdict(set)
    for path, module in iter_imports("tui"):
        importer = path.relative_to(REPOSITORY_ROOT / "tui/tagtrellis_tui").parts[0]
        root, _, submodule = module.partition(".")
        if root == "tagtrellis_tui" and (imported := submodule.partition(".")[0]) != importer:
            graph[importer].add(imported)
    assert {"export", "page"} <= set(TopologicalSorter(graph).static_order())


@pytest.mark.parametrize("name", ["viterbi", "forward_backward"])
def test_recurrences_import_no_optimization(name):
    modules = {module for path, module in iter_imports("reference") if path.stem == name}
    assert modules and not any("optimizations" in module for module in modules)


@pytest.mark.parametrize(
    "package",
    ["inference", "features", "models", "learning", "optimizations"],
)
def test_algorithm_packages_perform_no_io(package):
    for path in (REPOSITORY_ROOT / "reference/tagtrellis" / package).rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_bytes()))
        assert not {n.id for n in nodes if isinstance(n, ast.Name)} & {"open", "print", "os"}, path


def test_all_lists_every_lazily_imported_name():
    tree = ast.parse((REPOSITORY_ROOT / "reference/tagtrellis/__init__.py").read_bytes())
    statements = [node for node in tree.body if isinstance(node, ast.ImportFrom)]
    modules = {alias.name: node.module for node in statements for alias in node.names}
    assert sorted(modules) == sorted(tagtrellis.__all__)
    for name, module in modules.items():
        assert getattr(tagtrellis, name) is getattr(import_module(module), name)


def test_importing_the_packages_imports_no_submodule():
    program = "import sys, tagtrellis, tagtrellis_tui; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert [name for name in modules if "tagtrellis" in name] == ["tagtrellis", "tagtrellis_tui"]


def test_worker_parses_as_python_3_8():
    paths = list(
        (REPOSITORY_ROOT / "fixtures/tagtrellis_fixtures/functions/standalone").glob("*.py")
    )
    assert paths and all(ast.parse(path.read_bytes(), feature_version=(3, 8)) for path in paths)


def test_every_public_name_has_an_explicit_docstring():
    for name in tagtrellis.__all__:
        value = getattr(tagtrellis, name)
        documented_object = value if callable(value) else type(value)
        assert documented_object.__doc__ and not documented_object.__doc__.startswith(
            f"{documented_object.__name__}("
        ), name
