# Needs pytest and pytest-codspeed.
benchmarks:
  - suite: python3 -m pytest --codspeed
