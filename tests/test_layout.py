import ast
from collections import defaultdict
from pathlib import Path

import ghaib

PACKAGE = Path(ghaib.__file__).parent


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for file in PACKAGE.rglob("*.py"):
        for node in ast.parse(file.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(file.relative_to(PACKAGE).as_posix())
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}
