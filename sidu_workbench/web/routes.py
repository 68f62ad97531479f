"""Bind the viewer's calls, its scripts, downloads and the sign-in to URLs."""

from collections.abc import Callable
from typing import Any, TypeAlias

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from annotations.projects.rights import NotAllowedError, SignedOutError, User
from annotations.store import Store, StoreUnavailableError
from sidu_core.errors import SiduError, describe_invalid
from sidu_workbench.briefs import calls
from sidu_workbench.viewer import annotation_calls, heatmap_calls
from sidu_workbench.web.downloads import download_route
from sidu_workbench.web.paths import call_path, scripts_path
from sidu_workbench.web.sign_in_routes import sign_in_routes
from sidu_workbench.web.signed_names import read_token
from sidu_workbench.workspace.location import server_store

_Answer: TypeAlias = Callable[[Store, User, Any], object]

CALLS: dict[str, tuple[type[BaseModel], _Answer]] = {
    "me": (annotation_calls.Ping, annotation_calls.me),
    "document": (annotation_calls.AboutDocument, annotation_calls.document),
    "page": (annotation_calls.PageCall, annotation_calls.page),
    "layers": (annotation_calls.LayersCall, annotation_calls.layers),
    "save": (annotation_calls.SaveCall, annotation_calls.save),
    "jobs": (heatmap_calls.JobsCall, heatmap_calls.jobs),
    "cancel": (heatmap_calls.JobsCall, heatmap_calls.cancel),
    "heatmap": (heatmap_calls.HeatmapCall, heatmap_calls.heatmap),
    "metrics": (heatmap_calls.MetricsCall, heatmap_calls.measure),
    "verdict": (calls.VerdictCall, calls.verdict),
    "what_if": (calls.WhatIfCall, calls.what_if),
}
_STATUSES = {SignedOutError: 401, NotAllowedError: 403, StoreUnavailableError: 503}


def own_routes() -> list[BaseRoute]:
    return [
        *(_route(name, *call) for name, call in CALLS.items()),
        *sign_in_routes(),
        download_route(),
        Mount(scripts_path(), StaticFiles(packages=[("sidu_workbench", "static")])),
    ]


def _route(name: str, shape: type[BaseModel], answer: _Answer) -> Route:
    def respond(request: Request, body: bytes) -> Response:
        store = server_store()
        try:
            content = answer(store, _caller(store, request), shape.model_validate_json(body))
            # Compressing a long heatmap takes longer than sending it, and holds up the server.
            return JSONResponse(content, headers={"content-encoding": "identity"})
        except ValidationError as error:
            return JSONResponse({"error": describe_invalid(error)}, 400)
        except SiduError as error:
            return JSONResponse({"error": str(error)}, _STATUSES.get(type(error), 400))

    async def endpoint(request: Request) -> Response:
        try:
            body = await request.body()
        except ClientDisconnect:
            return Response(status_code=400)
        return await run_in_threadpool(respond, request, body)

    return Route(call_path(name), endpoint, methods=["POST"])


def _caller(store: Store, request: Request) -> User:
    """The cookie says who calls, and the page's token whose edits these are."""
    author = read_token(store, request.headers.get("x-sidu-token", ""))
    if author is None:
        raise NotAllowedError("this page belongs to another workspace")
    user: User = request.scope["user"] or User.alone(author)
    if user.author != author:
        raise SignedOutError
    return user
