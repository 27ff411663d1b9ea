"""`python -m benchmarks.colony 100` plays a colony of that size only."""

import sys

from benchmarks.colony import SIZES, main

main([int(creatures) for creatures in sys.argv[1:]] or SIZES)
