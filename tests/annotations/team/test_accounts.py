from datetime import timedelta

import pytest
from sqlalchemy import select

from annotations.projects.people import Author, record_heatmap_view
from annotations.projects.rights import NotAllowedError
from annotations.schema import Account, SignIn, now
from annotations.spans.layers import read_layers
from annotations.spans.operations import apply_operations
from annotations.team import accounts, sign_ins, work
from annotations.team.sign_ins import ThrottledError, sign_in, signed_in_user
from sidu_core import SiduError
from sidu_core.text.freezing import text_hash
from tests.stored import add_document, alone, span_operation
from tests.team import PASSWORD, TEXT

pytestmark = pytest.mark.both_databases


def later(monkeypatch, **time):
    monkeypatch.setattr(sign_ins, "now", lambda: now() + timedelta(**time))


def test_the_first_account_administers_and_only_hashes_are_stored(store):
    assert not sign_ins.has_accounts(store)
    assert accounts.create_account(store, "Jörg", "Größe 😀 password")
    assert not accounts.create_account(store, "Ben", PASSWORD)
    token = sign_in(store, " JO\u0308RG", "Gro\u0308ße 😀 password", "here")
    assert signed_in_user(store, token).author == Author("Jörg")
    with store.reading() as session:
        assert all(
            x.startswith("$argon2id$") for x in session.scalars(select(Account.password_hash))
        )
        assert token not in session.scalars(select(SignIn.token_hash)).all()


@pytest.mark.parametrize(
    ("name", "password", "cause"),
    [
        ("ana", PASSWORD, "already"),
        ("adjudicated Gold", PASSWORD, "reserved"),
        (" ", PASSWORD, "empty"),
        ("New", "short", "10 to"),
        ("Bartholomew", "bartholomew", "differ"),
    ],
)
def test_a_bad_account_is_refused(team, name, password, cause):
    with pytest.raises(SiduError, match=cause):
        accounts.create_account(team.store, name, password)


def test_a_wrong_name_and_a_wrong_password_get_the_same_answer(team):
    for name, password in (
        ("Ana", "wrong"),
        ("Nobody", PASSWORD),
        ("Nobody", ""),
        ("A\0", PASSWORD),
    ):
        with pytest.raises(NotAllowedError, match="the name or the password is wrong"):
            sign_in(team.store, name, password, "here")


def test_a_sign_in_ends_by_signing_out_by_expiry_by_a_new_password_and_by_disabling(
    team, monkeypatch
):
    store = team.store
    out, kept, other, bens = (
        sign_in(store, x, PASSWORD, "here") for x in ("Ana", "Ana", "Ana", "Ben")
    )
    sign_ins.sign_out(store, out)
    assert (signed_in_user(store, out), signed_in_user(store, other).roles) == (
        None,
        {team.id: "annotator"},
    )
    accounts.set_password(store, "Ana", "another password", keeping=kept)
    accounts.set_standing(store, "Ben", is_admin=False, is_disabled=True)
    assert [bool(signed_in_user(store, x)) for x in (kept, other, bens)] == [True, False, False]
    with pytest.raises(NotAllowedError):
        sign_in(store, "Ben", PASSWORD, "here")
    later(monkeypatch, hours=23)
    assert signed_in_user(store, kept)
    later(monkeypatch, hours=25)
    assert not signed_in_user(store, kept)


def test_guessing_is_throttled_without_locking_the_owner_out(team, monkeypatch):
    for _ in range(5):
        with pytest.raises(NotAllowedError, match="is wrong"):
            sign_in(team.store, "Ana", "guess", "there")
    with pytest.raises(ThrottledError, match="in 15 minutes"):
        sign_in(team.store, "ANA", PASSWORD, "there")
    assert sign_in(team.store, "Ana", PASSWORD, "here")
    later(monkeypatch, minutes=16)
    assert sign_in(team.store, "Ana", PASSWORD, "there")


@pytest.mark.parametrize(
    ("attempt", "most"), [(("name {}", "there"), 30), (("Ana", "address {}"), 50)]
)
def test_spreading_guesses_over_names_or_addresses_is_throttled_too(
    team, monkeypatch, attempt, most
):
    monkeypatch.setattr(sign_ins.passwords, "is_right", lambda *_: False)
    for number in range(most + 1):
        name, address = (part.format(number) for part in attempt)
        with pytest.raises(NotAllowedError, match="too many" if number == most else "is wrong"):
            sign_in(team.store, name, "guess", address)


def test_the_last_administrator_stays(team):
    with pytest.raises(SiduError, match="at least one administrator"):
        accounts.set_standing(team.store, "Ada", is_admin=True, is_disabled=True)
    assert team.user("Ada").is_admin


def test_work_done_alone_carries_over_by_its_name_or_by_taking_it_over(store):
    document = add_document(store, TEXT)
    record_heatmap_view(store, Author("laptop"), text_hash(TEXT))
    for name, quote in (("Ana", "dull"), ("laptop", "weak"), ("desk", "loud")):
        apply_operations(store, alone(name), [span_operation(document, TEXT, quote)])
    accounts.create_account(store, "Ana", PASSWORD)
    assert accounts.names_without_account(store) == ["desk", "laptop"]
    accounts.create_account(store, "Ben", PASSWORD, work_of="laptop")
    apply_operations(store, alone("Ben"), [span_operation(document, TEXT, "music")])
    layers = {x.author.name: [s.saw_heatmap for s in x.spans] for x in read_layers(store, document)}
    assert layers == {"Ana": [False], "Ben": [True, True], "desk": [False]}
    for earlier, cause in (("desk", "both names"), ("Ana", "has an account"), ("x", "no work")):
        with pytest.raises(SiduError, match=cause):
            accounts.take_over_work(store, "Ben", earlier)


def test_someone_who_leaves_gives_open_documents_back_and_keeps_their_work(team):
    first, second, _ = team.documents
    team.finish("Ana", first, "dull")
    work.set_state(team.store, second, Author("Ana"), "open")
    team.send("Ana", team.span(second, "dull"))
    accounts.set_role(team.store, team.id, "Ana", None)
    found = [(x.state, len(x.spans)) for d in (first, second) for x in read_layers(team.store, d)]
    assert found == [("submitted", 1), ("withdrawn", 1)]
