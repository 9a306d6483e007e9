"""Real Terraform, with its default settings, aimed at a world."""

import secrets
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from devtools.bench import usage
from devtools.bench.context import Context
from devtools.failure import Failed
from devtools.paths import TERRAFORM
from sandbox.client import World
from sandbox.paths import ROOT
from sandbox.wire import Json

STACK = ROOT / "tests" / "terraform" / "audit.tf"
BUCKETS = Path(__file__).with_name("buckets.tf")


@dataclass(frozen=True)
class Outcome:
    error: str | None
    seconds: float
    peak_mebibytes: float
    calls: list[Json]

    @property
    def seconds_of_calls(self) -> float:
        return float(self.calls[-1]["at"] - self.calls[0]["at"])


class Terraform:
    def __init__(self, context: Context, world: World, configuration: Path) -> None:
        self._context, self._world = context, world
        self._folder = context.processes.directory / f"terraform-{secrets.token_hex(4)}"
        self._folder.mkdir()
        for file in (STACK.with_name("provider.tf"), configuration):
            shutil.copy(file, self._folder)
        # This spares it `init`, and hashing the 1.3 GB provider before each command.
        (provider,) = TERRAFORM.glob("plugins/registry.terraform.io/hashicorp/aws/*/*")
        overrides = f'dev_overrides {{\n"hashicorp/aws" = "{provider}"\n}}'
        (self._folder / ".terraformrc").write_text(f"provider_installation {{\n{overrides}\n}}\n")

    def attempt(self, *arguments: str) -> Outcome:
        info, log = self._world.info, self._folder / f"{arguments[0]}.log"
        env = self._context.sandbox.exports_over_tls(info) | {
            "HOME": str(self._folder),
            "CHECKPOINT_DISABLE": "1",
            "TF_VAR_path_style": "false",
            "TF_VAR_bucket": self._folder.name,
            "TF_VAR_organization": info["organizationId"],
            "TF_VAR_management_account": self._world.ids["management"],
        }
        command = [str(TERRAFORM / "bin" / "terraform"), f"-chdir={self._folder}"]
        start, peak = time.time(), 0.0
        process = self._context.processes.start([*command, *arguments, "-no-color"], log, env)
        while process.poll() is None:
            peak = max(peak, usage.resident_with_children(process.pid))
            time.sleep(0.1)
        errors = (line for line in log.read_text().splitlines() if line.startswith("Error"))
        error = next(errors, f"exit code {process.returncode}") if process.returncode else None
        return Outcome(error, time.time() - start, peak, self._world.take_calls())

    def run(self, *arguments: str) -> Outcome:
        outcome = self.attempt(*arguments)
        if outcome.error:
            raise Failed(f"terraform {arguments[0]}: {outcome.error}")
        return outcome
