"""How a feature declares a call that its JavaScript can make to the server."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter
from pydantic.alias_generators import to_camel

from annotations.projects.rights import User
from annotations.store import Store


class Answer(BaseModel):
    """The base of what calls return. JavaScript gets its fields in camelCase."""

    model_config = ConfigDict(frozen=True, alias_generator=to_camel, validate_by_name=True)


@dataclass(frozen=True)
class Call:
    """A function `(store, user, call)`, whose annotations type its request and its answer."""

    function: Callable[[Store, User, Any], Any]

    @cached_property
    def request_type(self) -> type[BaseModel]:
        declared: type[BaseModel] = get_type_hints(self.function)["call"]
        return declared

    @cached_property
    def answer_type(self) -> TypeAdapter[Any]:
        return TypeAdapter(get_type_hints(self.function)["return"])

    def answer(self, store: Store, user: User, body: bytes) -> bytes:
        """From the request's JSON to the answer's."""
        found = self.function(store, user, self.request_type.model_validate_json(body))
        return self.answer_type.dump_json(found, by_alias=True)
