"""Where things are in the checkout."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".dev" / "tools" / "bin"
TERRAFORM = ROOT / ".dev" / "terraform"
CRDS = ROOT / "crds"
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
