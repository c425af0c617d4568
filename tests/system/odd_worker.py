"""The product's command line, with trainings that misbehave as FALCON_TEST_ODDITY says.

A training process imports the main module again, which is how the change reaches it.
"""

import os
import random
import signal
import sys
import time
from pathlib import Path

PROGRAM = [sys.executable, "-m", __name__]


def length(seed):
    """Of a sleeping training, in seconds, with the little that it really trains."""
    return random.Random(seed).uniform(1, 10)


def sleeping(arguments):
    return length(arguments["seed"])


def deadly(arguments):
    if arguments["design"]["layers"] == 3:
        os.kill(os.getpid(), signal.SIGKILL)


def crowded(arguments):
    from models_zoo.errors import DeviceFull

    if Path(os.environ["FALCON_TEST_CROWD"]).exists():
        raise DeviceFull


if __name__ == "__main__":
    from webapp.cli import main

    main()
elif __name__ == "__mp_main__":
    from webapp.jobs.searching import Searching

    usual = Searching.train

    def train(self, **arguments):
        ending = time.monotonic() + (globals()[os.environ["FALCON_TEST_ODDITY"]](arguments) or 0)
        result = usual(self, **arguments)
        time.sleep(max(0, ending - time.monotonic()))
        return result

    Searching.train = train
