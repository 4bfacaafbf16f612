"""Puts the loopback guard into every Python process that a test starts."""

import os
import runpy

# The name keeps the guard's globals alive.
guard = runpy.run_path(os.path.join(os.path.dirname(__file__), os.pardir, "loopback_only.py"))
