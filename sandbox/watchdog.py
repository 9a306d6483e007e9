"""Run as a script: when its input closes, kills its process group and removes a directory.

The pipe closes however the parent ends, SIGKILL included. Unlike a parent-death signal, this
also reaches grandchildren, such as the controllers that a test binary started.
"""

import os
import shutil
import signal
import sys
import time


def main() -> None:
    sys.stdin.buffer.read()
    group = os.getpgrp()
    if os.fork():
        os.wait()
        return
    os.setsid()  # this half must outlive the group to clean up after it
    os.killpg(group, signal.SIGKILL)
    time.sleep(0.2)
    shutil.rmtree(sys.argv[1], ignore_errors=True)


if __name__ == "__main__":
    main()
