"""A program that stands in for Ray's launcher of workers, which first imports all of Ray."""

import os
import sys

_FOR_THE_LAUNCHER = ("--language=", "--serialized-runtime-env-context=")

if __name__ == "__main__":
    arguments = [word for word in sys.argv[1:] if not word.startswith(_FOR_THE_LAUNCHER)]
    os.execv(sys.executable, [sys.executable, *arguments])
