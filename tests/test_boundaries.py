"""What each folder may import. modeling/ and processing/ must stay fit to be copied, flat, into a model repository."""

import ast
import sys

import pytest
from builders import ROOT

import triple_extraction

# numpy and regex come with transformers.
ALLOWED = {
    "modeling": {"torch", "transformers"},
    "processing": {"torch", "transformers", "sentencex", "numpy", "regex"},
}


def modules(folder):
    return {path.stem for path in (ROOT / folder).glob("*.py")} - {"__init__"}


@pytest.mark.parametrize("folder", ALLOWED)
def test_a_folder_imports_only_its_siblings_and_its_libraries(folder):
    for path in (ROOT / folder).rglob("*.py"):
        assert path.parent.name == folder
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                assert node.level == 1 and node.module in modules(folder), path
            elif isinstance(node, ast.Import | ast.ImportFrom):
                names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module]
                assert {name.split(".")[0] for name in names} <= ALLOWED[folder] | sys.stdlib_module_names, path


def test_the_folders_share_no_file_name():
    assert not modules("modeling") & modules("processing")


@pytest.mark.parametrize("folder", ["cli", "benchmarks"])
def test_a_folder_uses_only_the_public_names(folder):
    used = set()
    for path in (ROOT / folder).glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and (node.module or "").partition(".")[0] == "triple_extraction":
                used |= {f"{node.module}.{alias.name}".removeprefix("triple_extraction.") for alias in node.names}
            elif isinstance(node, ast.Import):
                used |= {alias.name for alias in node.names if alias.name.startswith("triple_extraction.")}
            elif isinstance(node, ast.Attribute) and ast.unparse(node.value) in ("api", "te", "package()"):
                used.add(node.attr)
    assert used and used <= set(triple_extraction.__all__)


def test_the_package_does_not_import_the_command_line():
    assert not [path for path in (ROOT / "toolkit").rglob("*.py") if b"triple_extraction_cli" in path.read_bytes()]
