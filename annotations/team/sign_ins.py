"""Sign in and out. The browser holds a random token, and the store only its hash."""

import hashlib
import math
import secrets
from datetime import timedelta

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from annotations.projects.names import login_of
from annotations.projects.people import Author
from annotations.projects.rights import NotAllowedError, User
from annotations.schema import Account, Membership, Person, SignIn, SignInAttempt, now
from annotations.store import Store
from annotations.team import passwords

HOURS_SETTING = "sign_in_hours"
_USUAL_HOURS = 24
_WINDOW = timedelta(minutes=15)
# Failures within the window. A stranger's few guesses do not lock the name's owner out.
_MOST_FOR_BOTH, _MOST_FOR_AN_ADDRESS, _MOST_FOR_A_NAME = 5, 30, 50
_ANY_ACCOUNT = select(Account.person_id).limit(1)
_SIGNED_IN = (
    select(Person.name, Account.is_admin, Membership.project_id, Membership.role)
    .select_from(SignIn)
    .join(Account)
    .join(Person)
    .outerjoin(Membership, Membership.person_id == Account.person_id)
    .where(SignIn.token_hash == bindparam("hash"), SignIn.expires_at > bindparam("now"))
    .where(~Account.is_disabled)
)


class ThrottledError(NotAllowedError):
    def __init__(self, wait: timedelta) -> None:
        self.seconds = max(1, math.ceil(wait.total_seconds()))
        minutes = math.ceil(self.seconds / 60)
        super().__init__(
            f"too many wrong passwords; try again in {minutes} minute{'s' if minutes > 1 else ''}"
        )


def has_accounts(store: Store) -> bool:
    return store.one_row(_ANY_ACCOUNT) is not None


def lifetime(store: Store) -> timedelta:
    return timedelta(hours=int(store.setting(HOURS_SETTING) or _USUAL_HOURS))


def sign_in(store: Store, name: str, password: str, address: str) -> str:
    checked = check_password(store, name, password, address)
    token, expires_at = secrets.token_urlsafe(32), now() + lifetime(store)
    with store.writing() as session:
        if session.get_one(Account, checked.person_id).password_hash != checked.password_hash:
            raise NotAllowedError("the password has just been changed")
        session.execute(delete(SignIn).where(SignIn.expires_at <= now()))
        session.add(
            SignIn(token_hash=_hash(token), person_id=checked.person_id, expires_at=expires_at)
        )
    return token


def check_password(store: Store, name: str, password: str, address: str) -> Account:
    """The attempt is counted before it is checked, so that many at once gain nothing."""
    login = login_of(name)
    with store.writing() as session:
        session.execute(delete(SignInAttempt).where(SignInAttempt.created_at < now() - _WINDOW))
        _throttle(session, _hash(login), address)
        session.add(SignInAttempt(login_hash=_hash(login), address=address))
        active = select(Account).filter_by(login=login, is_disabled=False)
        account = session.scalar(active) if login.isprintable() else None
    if not passwords.is_right(password, account.password_hash if account else None) or not account:
        raise NotAllowedError("the name or the password is wrong")
    with store.writing() as session:
        session.execute(delete(SignInAttempt).filter_by(login_hash=_hash(login), address=address))
    return account


def signed_in_user(store: Store, token: str | None) -> User | None:
    if not token:
        return None
    with store.reading() as session:
        rows = session.execute(_SIGNED_IN, {"hash": _hash(token), "now": now()}).all()
    roles = {row.project_id: row.role for row in rows if row.role}
    return User(Author(rows[0].name), rows[0].is_admin, roles) if rows else None


def sign_out(store: Store, token: str) -> None:
    with store.writing() as session:
        session.execute(delete(SignIn).filter_by(token_hash=_hash(token)))


def start_afresh(session: Session, account: Account, keeping: str = "") -> None:
    """End its sign-ins but the one with this token, and forget its failed attempts."""
    own = delete(SignIn).filter_by(person_id=account.person_id)
    session.execute(own.where(SignIn.token_hash != _hash(keeping)))
    session.execute(delete(SignInAttempt).filter_by(login_hash=_hash(account.login)))


def _throttle(session: Session, login_hash: str, address: str) -> None:
    by_name, by_address = SignInAttempt.login_hash == login_hash, SignInAttempt.address == address
    latest = select(SignInAttempt.created_at).order_by(SignInAttempt.created_at.desc())
    for condition, most in (
        (by_name & by_address, _MOST_FOR_BOTH),
        (by_address, _MOST_FOR_AN_ADDRESS),
        (by_name, _MOST_FOR_A_NAME),
    ):
        if oldest := session.scalar(latest.where(condition).offset(most - 1).limit(1)):
            raise ThrottledError(oldest + _WINDOW - now())


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
