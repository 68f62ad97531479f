"""The `sidu account` commands, which create accounts and set their passwords and roles."""

import getpass
import sys
from typing import Annotated, Literal

import typer

from sidu_core.errors import SiduError
from sidu_workbench.terminal.flags import Project, Workspace
from sidu_workbench.workspace.location import open_store

account = typer.Typer(
    help="Create accounts and set passwords. A password is asked for, or read from standard input."
)


@account.command()
def add(
    name: str,
    admin: Annotated[
        bool, typer.Option("--admin", help="Administers the server. The first account always does.")
    ] = False,
    work_of: Annotated[
        str | None, typer.Option(metavar="NAME", help="Takes over work saved under this name.")
    ] = None,
    workspace: Workspace = None,
) -> None:
    """Create an account. The first one turns sign-in on."""
    from annotations.team import accounts

    store = open_store(workspace)
    is_admin = accounts.create_account(store, name, _password(), is_admin=admin, work_of=work_of)
    print(f"Created the {'administrator' if is_admin else 'account'} {name}.")
    if is_admin and (others := accounts.names_without_account(store)):
        print(
            f"Work by {'; '.join(others)} stays under its name. An account of that name gets it, "
            "or hand it to one in Settings.",
            file=sys.stderr,
        )


@account.command()
def password(name: str, workspace: Workspace = None) -> None:
    """Set a new password, which signs the account out everywhere and ends its throttling."""
    from annotations.team import accounts

    accounts.set_password(open_store(workspace), name, _password())
    print(f"Set the password of {name}.")


@account.command()
def role(
    name: str,
    role: Literal["administrator", "reviewer", "annotator", "guest", "none"],
    project: Project,
    workspace: Workspace = None,
) -> None:
    """Give an account its role in a project."""
    from annotations.team import accounts
    from sidu_workbench.terminal.named_project import open_project

    store, found = open_project(workspace, project)
    accounts.set_role(store, found.id, name, None if role == "none" else role)
    print(f"The role of {name} in {found.name} is now {role}.")


@account.command("list")
def list_(workspace: Workspace = None) -> None:
    """List the accounts and their roles."""
    from annotations.projects.projects import list_projects
    from annotations.team import accounts

    store = open_store(workspace)
    projects = {project.id: project.name for project in list_projects(store)}
    for one in accounts.list_accounts(store):
        roles = [f"{role} in {projects[i]}" for i, role in one.user.roles.items()]
        facts = ["disabled"] if one.is_disabled else []
        facts += ["administers the server"] if one.user.is_admin else []
        print(f"{one.name}: {'; '.join(facts + roles) or 'no role'}")


def _password() -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    given = getpass.getpass("Password: ")
    if given != getpass.getpass("Once more: "):
        raise SiduError("the two passwords differ")
    return given
