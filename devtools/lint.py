"""`./dev lint`: every check that needs no sandbox."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from devtools import monitoring
from sandbox.paths import ROOT, TOOLS
from sandbox.processes import Command, Processes

_TEMPLATE = "deploy/cloudformation/event-queue.yaml"


def _shell_scripts() -> list[Path]:
    scripts = []
    for folder, subfolders, names in os.walk(ROOT):
        subfolders[:] = [s for s in subfolders if s not in (".git", ".dev", "target")]
        for path in (Path(folder, name) for name in names):
            if path.is_file() and (path.suffix == ".sh" or _has_shell_shebang(path)):
                scripts.append(path)
    return sorted(scripts)


def _has_shell_shebang(path: Path) -> bool:
    with path.open("rb") as file:
        line = file.readline(80)
    return line.startswith(b"#!") and line.rstrip().endswith(b"sh")


def _documented_workflow(processes: Processes) -> Path:
    path = processes.directory / "plan.yml"
    path.write_text((ROOT / "docs" / "plan.md").read_text().split("```yaml\n")[1].split("```")[0])
    return path


def checks(processes: Processes) -> dict[str, Command | Callable[[], int]]:
    python = [sys.executable, "-m"]
    actionlint: Command = [TOOLS / "actionlint", "-shellcheck", TOOLS / "shellcheck"]
    return {
        "cargo fmt": ["cargo", "fmt", "--check"],
        "clippy": ["cargo", "clippy", "--locked", "--all-targets", "--", "-D", "warnings"],
        # Not advisories, which need the network and change with no change here.
        "cargo-deny": [TOOLS / "cargo-deny", "--locked", "check", "licenses", "bans", "sources"],
        "ruff check": [*python, "ruff", "check"],
        "ruff format": [*python, "ruff", "format", "--check"],
        "mypy": [*python, "mypy", "--strict"],
        "shellcheck": [TOOLS / "shellcheck", *_shell_scripts()],
        "actionlint": actionlint,
        "docs' workflow": [*actionlint, _documented_workflow(processes)],
        "zizmor": [TOOLS / "zizmor", "--offline", "--quiet", ".github/workflows"],
        "helm lint": [TOOLS / "helm", "lint", "--strict", "charts/settle", "--set=clusterName=x"],
        "cfn-lint": [
            Path(sys.executable).with_name("cfn-lint"),
            "--include-checks=I",
            "--",
            _TEMPLATE,
        ],
        "metric names": monitoring.check_metric_names,
        "promtool": lambda: monitoring.check_with_promtool(processes),
    }


def run(processes: Processes, _: list[str]) -> int:
    failed = []
    for name, check in checks(processes).items():
        print(f"== {name}")
        if check() if callable(check) else processes.run(check):
            failed.append(name)
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0
