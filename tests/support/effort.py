"""Fault runs and fuzzing are short and repeatable, unless these variables ask for more."""

import os

EFFORT = int(os.environ.get("GATEWAY_TEST_EFFORT", "1"))
SEED = int(os.environ.get("GATEWAY_TEST_SEED", "1"))
