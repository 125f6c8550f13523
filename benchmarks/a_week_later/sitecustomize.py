"""With this folder in PYTHONPATH, Tocsin's clock is a week ahead in every process that a command starts.

A run cannot be dated in the future, and a replay would skip work that a live run does.
"""

import datetime as dt

from pipelines import clock

real_now = clock.now
clock.now = lambda: real_now() + dt.timedelta(weeks=1)
