"""`make bench`, or one part of it with `make bench ARGS=speed`."""

import sys

from tests.bench import speed, words
from tests.bench.workbench import workbench

PARTS = {"speed": speed.measure, "words": words.measure}

with workbench() as bench:
    for name in sys.argv[1:] or PARTS:
        PARTS[name](bench)
