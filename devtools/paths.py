"""Where builds and the larger tools are."""

import os

from sandbox.paths import ROOT

TERRAFORM = ROOT / ".dev" / "terraform"
RELEASE_TOOLS = ROOT / ".dev" / "release" / "bin"
E2E_TOOLS = ROOT / ".dev" / "e2e" / "bin"
OLDEST_TOOLS = ROOT / ".dev" / "oldest" / "bin"
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
