"""Start the worker with the server, and stop it with the server."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from streamlit import net_util

from annotations.exchange.importing.staging import discard_abandoned_imports
from sidu_workbench.jobs.supervisor import Supervisor
from sidu_workbench.workspace.location import server_store

NO_WORKER_VARIABLE = "SIDU_NO_WORKER"


def stop_address_lookups() -> None:
    """Streamlit asks a web service for this machine's address when it meets an unknown origin."""
    for name in ("get_external_ip", "get_internal_ip"):
        setattr(net_util, name, lambda: None)


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    stop_address_lookups()
    store = server_store()
    discard_abandoned_imports(store)
    if os.environ.get(NO_WORKER_VARIABLE):
        yield
        return
    supervisor = Supervisor(store)
    supervisor.start()
    try:
        yield
    finally:
        supervisor.stop()
