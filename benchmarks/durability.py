"""20 writers send 10,000 span operations to a server on loopback that is killed 20 times.

    .ci/with-postgres python -m benchmarks.durability

It ends with status 1 if an acknowledged operation is lost or doubled.
"""

import sys
import time
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from tests import postgres
from tests.durability import write_and_kill


def main() -> int:
    if not postgres.SERVER:
        print(f"PostgreSQL is left out: {postgres.MISSING}", file=sys.stderr)
    faults = 0
    for name in ("SQLite", "PostgreSQL") if postgres.SERVER else ("SQLite",):
        database = nullcontext() if name == "SQLite" else postgres.new_database()
        with TemporaryDirectory() as folder, database as url:
            started = time.perf_counter()
            found = write_and_kill(Path(folder, "workspace"), url, 20, 10_000, 20)
        print(f"{name}: {found}, in {time.perf_counter() - started:.0f} s", flush=True)
        faults += found.lost + found.doubled + found.wrong_layers
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
