"""Bind the viewer's calls and its scripts to URLs."""

import hashlib
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import TypeVar

import streamlit as st
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from annotations.people import Author
from annotations.store import Store, StoreUnavailableError
from sidu_core.errors import SiduError, describe_invalid
from sidu_workbench.web import annotation_calls, heatmap_calls
from sidu_workbench.web.tokens import read_token
from sidu_workbench.workspace import app_store

CallT = TypeVar("CallT", bound=BaseModel)


def viewer_routes() -> list[BaseRoute]:
    return [
        _route("document", annotation_calls.AboutDocument, annotation_calls.document),
        _route("page", annotation_calls.PageCall, annotation_calls.page),
        _route("layers", annotation_calls.LayersCall, annotation_calls.layers),
        _route("save", annotation_calls.SaveCall, annotation_calls.save),
        _route("jobs", heatmap_calls.JobsCall, heatmap_calls.jobs),
        _route("cancel", heatmap_calls.JobsCall, heatmap_calls.cancel),
        _route("heatmap", heatmap_calls.HeatmapCall, heatmap_calls.heatmap),
        _route("metrics", heatmap_calls.MetricsCall, heatmap_calls.measure),
        Mount(scripts_path(), StaticFiles(packages=[("sidu_workbench", "static")])),
    ]


@cache
def scripts_path() -> str:
    """Named after the scripts' content, so that no browser keeps old ones after an upgrade."""
    scripts = sorted((files("sidu_workbench") / "static").iterdir(), key=lambda file: file.name)
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in scripts))
    return _path(digest.hexdigest()[:12])


def _path(name: str) -> str:
    base = str(st.get_option("server.baseUrlPath")).strip("/")
    return f"/{base}/_sidu/{name}" if base else f"/_sidu/{name}"


def _route(
    name: str, shape: type[CallT], answer: Callable[[Store, Author, CallT], object]
) -> Route:
    def respond(me: Author, body: bytes) -> Response:
        try:
            content = answer(app_store(), me, shape.model_validate_json(body))
            # Compressing a long heatmap takes longer than sending it, and holds up the server.
            return JSONResponse(content, headers={"content-encoding": "identity"})
        except ValidationError as error:
            return JSONResponse({"error": describe_invalid(error)}, 400)
        except SiduError as error:
            status = 503 if isinstance(error, StoreUnavailableError) else 400
            return JSONResponse({"error": str(error)}, status)

    async def endpoint(request: Request) -> Response:
        me = read_token(app_store(), request.headers.get("x-sidu-token", ""))
        if me is None:
            return JSONResponse({"error": "this page belongs to another workspace"}, 403)
        return await run_in_threadpool(respond, me, await request.body())

    return Route(_path(name), endpoint, methods=["POST"])
