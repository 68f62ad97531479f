"""Sign the author's name that a page hands its viewer, so that no other site can make one."""

from itsdangerous import BadSignature, URLSafeSerializer

from annotations.projects.people import Author
from annotations.store import Store


def make_token(store: Store, author: Author) -> str:
    return URLSafeSerializer(store.secret, salt="viewer").dumps(author.name)


def read_token(store: Store, token: str) -> Author | None:
    try:
        return Author(URLSafeSerializer(store.secret, salt="viewer").loads(token))
    except BadSignature:
        return None
