"""A database for each test, on the server that SIDU_TEST_POSTGRES names."""

import os
import uuid
from contextlib import contextmanager

import psycopg
from sqlalchemy import make_url

SERVER = os.environ.get("SIDU_TEST_POSTGRES")
MISSING = "there is no PostgreSQL; run .ci/with-postgres make test, or set SIDU_TEST_POSTGRES"


def administer(*statements):
    with psycopg.connect(SERVER, autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement)


@contextmanager
def new_database(options=""):
    name = f"sidu_{uuid.uuid4().hex}"
    administer(f"CREATE DATABASE {name} {options}")
    try:
        yield make_url(SERVER).set(database=name).render_as_string(hide_password=False)
    finally:
        administer(f"DROP DATABASE {name} WITH (FORCE)")


def copy_database(source, target):
    source, target = make_url(source).database, make_url(target).database
    administer(f"DROP DATABASE {target}", f"CREATE DATABASE {target} TEMPLATE {source}")


@contextmanager
def cut_off(url):
    """Every connection is dropped, and no new one is let in."""
    name = make_url(url).database
    administer(
        f"ALTER DATABASE {name} ALLOW_CONNECTIONS false",
        f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'",
    )
    try:
        yield
    finally:
        administer(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
