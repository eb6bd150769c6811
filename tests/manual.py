"""Running the `sh` and `python` blocks of a page of the manual."""

import os
import re
import subprocess
import sys
from pathlib import Path


def blocks(page, *languages):
    pattern = rf"(?ms)^```({'|'.join(languages)})\n(.*?)^```"
    return re.findall(pattern, page.read_text(encoding="utf-8"))


def run_examples(page, folder):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in blocks(page, "sh", "python"):
        program = ["bash", "-euo", "pipefail"] if language == "sh" else [sys.executable]
        result = subprocess.run(
            [*program, "-c", code], cwd=folder, env=env, input="", capture_output=True, text=True
        )
        assert result.returncode == 0, f"{code}\n{result.stderr}"
