"""With this folder in PYTHONPATH, Tocsin's clock is SECONDS_BEHIND in every process that a command starts."""

import datetime as dt
import os

from pipelines import clock

real_now = clock.now
clock.now = lambda: real_now() - dt.timedelta(seconds=float(os.environ["SECONDS_BEHIND"]))
