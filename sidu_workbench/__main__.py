"""Run the `sidu` command as `python -m sidu_workbench`."""

from sidu_workbench.cli import main

main()
