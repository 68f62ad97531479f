"""The roles in a project, and the rights that each role has."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal, TypeAlias

from annotations.projects.people import Author
from sidu_core.errors import SiduError

Role: TypeAlias = Literal["guest", "annotator", "reviewer", "administrator"]


class Right(Enum):
    OPEN = "open this project"
    SEE_ALL = "see all of this project's documents and studies"
    ANNOTATE = "annotate in this project"
    EXPLAIN = "run models in this project"
    REVIEW = "review or change this project"
    MANAGE = "change this project's settings"
    ADMINISTER = "administer this server"


_ANNOTATING = {Right.OPEN, Right.ANNOTATE, Right.EXPLAIN}
_REVIEWING = {*_ANNOTATING, Right.SEE_ALL, Right.REVIEW}
RIGHTS: dict[Role, set[Right]] = {
    "guest": {Right.OPEN, Right.SEE_ALL},
    "annotator": _ANNOTATING,
    "reviewer": _REVIEWING,
    "administrator": {*_REVIEWING, Right.MANAGE},
}


class NotAllowedError(SiduError):
    pass


class SignedOutError(NotAllowedError):
    def __init__(self) -> None:
        super().__init__("you are signed out")


@dataclass(frozen=True)
class User:
    author: Author
    is_admin: bool = False  # of the server, and so of every project
    roles: Mapping[int, Role] = field(default_factory=dict)
    is_alone: bool = False  # there is no sign-in

    @classmethod
    def alone(cls, author: Author) -> "User":
        return cls(author, is_admin=True, is_alone=True)

    def role_in(self, project_id: int | None) -> Role | None:
        return "administrator" if self.is_admin else self.roles.get(project_id or 0)

    def may(self, right: Right, project_id: int | None = None) -> bool:
        role = self.role_in(project_id)
        return self.is_admin or (role is not None and right in RIGHTS[role])

    def may_somewhere(self, right: Right) -> bool:
        return self.is_admin or any(self.may(right, project_id) for project_id in self.roles)

    def require(self, right: Right, project_id: int | None = None) -> None:
        if not self.may(right, project_id):
            raise NotAllowedError(f"your role does not let you {right.value}")
