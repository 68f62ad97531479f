"""Accounts and their roles. An account is a person, so work saved under its name is its own."""

from dataclasses import dataclass

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from annotations.projects.events import record_event
from annotations.projects.names import login_of
from annotations.projects.people import GOLD, Author, ensure_person, find_person, person_name
from annotations.projects.rights import RIGHTS, Right, Role, User
from annotations.schema import Account, Document, HeatmapView, Layer, Membership, Person, Project
from annotations.spans.layers import has_revisions
from annotations.store import Store
from annotations.team import passwords, sign_ins, work
from sidu_core.errors import SiduError


@dataclass(frozen=True)
class AccountInfo:
    user: User
    is_disabled: bool

    @property
    def name(self) -> str:
        return self.user.author.name


def list_accounts(store: Store) -> list[AccountInfo]:
    query = select(Account, Person.name).join(Person).order_by(Account.login)
    with store.reading() as session:
        memberships = session.execute(select(*Membership.__table__.columns)).all()
        found = []
        for account, name in session.execute(query):
            roles = {x.project_id: x.role for x in memberships if x.person_id == account.person_id}
            found.append(
                AccountInfo(User(Author(name), account.is_admin, roles), account.is_disabled)
            )
        return found


def names_without_account(store: Store) -> list[str]:
    """Of people whose work is in the workspace."""
    query = select(Person.name).where(
        ~Person.is_model,
        Person.name != GOLD.name,
        Person.id.not_in(select(Account.person_id)),
        exists().where(Layer.person_id == Person.id),
    )
    with store.reading() as session:
        return sorted(session.scalars(query))


def create_account(
    store: Store, name: str, password: str, *, is_admin: bool = False, work_of: str | None = None
) -> bool:
    """Returns whether it administers the server, as the first one always does."""
    name = person_name(name)
    password_hash = passwords.hash_password(password, name)
    with store.writing() as session:
        if session.scalar(select(Account).filter_by(login=login_of(name))):
            raise SiduError(f"there is an account named {name} already")
        account = Account(
            person_id=ensure_person(session, Author(name)).id,
            login=login_of(name),
            password_hash=password_hash,
            is_admin=is_admin or session.scalar(select(Account).limit(1)) is None,
        )
        session.add(account)
        record_event(session, "account", f"created the account {name}")
        if work_of:
            _take_over(session, account, work_of)
    return account.is_admin


def set_password(store: Store, name: str, password: str, keeping: str = "") -> None:
    """Signs the account out everywhere, but for the sign-in with this token."""
    password_hash = passwords.hash_password(password, name)
    with store.writing() as session:
        account = _account(session, name)
        account.password_hash = password_hash
        sign_ins.start_afresh(session, account, keeping)
        record_event(session, "account", f"set the password of {name}")


def set_standing(
    store: Store, name: str, *, is_admin: bool | None = None, is_disabled: bool | None = None
) -> None:
    """What is not given stays as it is. Accounts are never deleted, since their work stays."""
    with store.writing() as session:
        account = _account(session, name)
        is_admin = account.is_admin if is_admin is None else is_admin
        is_disabled = account.is_disabled if is_disabled is None else is_disabled
        account.is_admin, account.is_disabled = is_admin, is_disabled
        if not session.scalar(select(Account).filter_by(is_admin=True, is_disabled=False)):
            raise SiduError("the server needs at least one administrator who can sign in")
        if is_disabled:
            sign_ins.start_afresh(session, account)
        roles = select(Membership.project_id, Membership.role).filter_by(
            person_id=account.person_id
        )
        user = User(
            Author(name), is_admin, {row.project_id: row.role for row in session.execute(roles)}
        )
        for project_id in session.scalars(select(Project.id)).all():
            if is_disabled or not user.may(Right.ANNOTATE, project_id):
                work.withdraw_open(session, account.person_id, project_id)
        standing = "disabled" if is_disabled else "an administrator" if is_admin else "ordinary"
        record_event(session, "account", f"made the account {name} {standing}")


def set_role(store: Store, project_id: int, name: str, role: Role | None) -> None:
    """Someone who may no longer annotate gives their open documents back."""
    with store.writing() as session:
        account = _account(session, name)
        key = {"person_id": account.person_id, "project_id": project_id}
        session.execute(delete(Membership).filter_by(**key))
        if role:
            session.add(Membership(**key, role=role))
        if not (account.is_admin or (role and Right.ANNOTATE in RIGHTS[role])):
            work.withdraw_open(session, account.person_id, project_id)
        what = f"gave {name} the role {role}" if role else f"took {name} off the project"
        record_event(session, "role", what, project_id)


def take_over_work(store: Store, name: str, earlier_name: str) -> None:
    with store.writing() as session:
        _take_over(session, _account(session, name), earlier_name)


def _take_over(session: Session, account: Account, earlier_name: str) -> None:
    earlier = find_person(session, Author(person_name(earlier_name)))
    if earlier is None:
        raise SiduError(f"no work is saved under the name {earlier_name}")
    if earlier.id == account.person_id:
        return
    if session.get(Account, earlier.id):
        raise SiduError(f"{earlier.name} has an account, and keeps their work")
    theirs = select(Layer.document_id).filter_by(person_id=earlier.id)
    both = (Layer.person_id == account.person_id) & Layer.document_id.in_(theirs)
    session.execute(delete(Layer).where(both, ~has_revisions(Layer.id)))
    if clash := session.scalar(select(Document.name).join(Layer).where(both)):
        raise SiduError(f"both names have work on the document {clash}, so they stay apart")
    session.execute(
        update(Layer).filter_by(person_id=earlier.id).values(person_id=account.person_id)
    )
    for seen in session.scalars(select(HeatmapView).filter_by(person_id=earlier.id)).all():
        session.merge(HeatmapView(person_id=account.person_id, text_hash=seen.text_hash))
    name = session.get_one(Person, account.person_id).name
    record_event(session, "account", f"gave the work of {earlier.name} to {name}")


def _account(session: Session, name: str) -> Account:
    account = session.scalar(select(Account).filter_by(login=login_of(name)))
    if account is None:
        raise SiduError(f"there is no account named {name}")
    return account
