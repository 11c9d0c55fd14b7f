"""Database URLs, the checks at start, and what is printed when one fails."""

import sqlite3
from contextlib import closing
from urllib.parse import quote

import pytest

from app.cli.database import migrate
from app.cli.errors import CommandError
from app.server import schema
from app.server.kit.database.sqlite import connect_sqlite
from app.server.kit.database.urls import BadDatabaseUrl, parse_url
from tests.server.kit.database.support import is_ready
from tests.support.operating import parlour
from tests.support.postgres import free_port
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table

ODD = "s3cret 'x\\\" @:/?#&=+é%"


@pytest.mark.parametrize(
    ("rest", "parameters"),
    [
        ("", {}),
        ("h", {"host": "h"}),
        ("u:s3cret@h:5/d", {"user": "u", "password": "s3cret", "host": "h", "port": "5", "dbname": "d"}),
        (f"u:{ODD}@h/d", {"user": "u", "password": ODD, "host": "h", "dbname": "d"}),
        (f"u:{quote(ODD, safe='')}@h", {"user": "u", "password": ODD, "host": "h"}),
        ("u:s3cret?a=b@h/d", {"user": "u", "password": "s3cret?a=b", "host": "h", "dbname": "d"}),
        ("u@corp:s3cret@h/d", {"user": "u@corp", "password": "s3cret", "host": "h", "dbname": "d"}),
        ("h:5/d?password=a@s3cret/b", {"password": "a@s3cret/b", "host": "h", "port": "5", "dbname": "d"}),
        ("h?sslpassword=s3cret", {"host": "h", "sslpassword": "s3cret"}),
        ("h?options=-c%20a%3Db+-c+c=d", {"host": "h", "options": "-c a=b -c c=d"}),
        ("a:1,[::1]:2,c/d", {"host": "a,::1,c", "port": "1,2,", "dbname": "d"}),
        ("/d?host=a:1&host=b:2", {"host": "a,b", "port": "1,2", "dbname": "d"}),
        ("/d?host=a,b&port=1,2", {"host": "a,b", "port": "1,2", "dbname": "d"}),
        (":5/d?host=/run/a:b", {"host": "/run/a:b", "port": "5", "dbname": "d"}),
        ("/d?host=::1", {"host": "::1", "dbname": "d"}),
        ("%2Frun%2Fpostgresql/d", {"host": "/run/postgresql", "dbname": "d"}),
    ],
)
def test_a_url_is_read_and_prints_without_its_password(rest, parameters):
    url = parse_url(f"postgresql://{rest}")
    assert url.parameters == parameters
    assert "s3cret" not in f"{url} {url!r}"


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://u:s3cret/d",
        "postgresql://u:s3cret:x/d",
        "postgresql://u:s3cret",
        "postgresql://h/d?password=a&s3cret=b",
        "postgresql:/u:s3cret@h/d",
        "mysql://u:s3cret@h/d",
        "host=h password=s3cret",
        "sqlite://",
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(text):
    with pytest.raises(BadDatabaseUrl, match="Set PARLOUR_DATABASE_URL") as raised:
        parse_url(text)
    assert "s3cret" not in str(raised.value)


def test_an_odd_password_options_and_several_hosts_work_from_migration_to_serving(cluster, url, sql):
    sql("CREATE ROLE odd LOGIN PASSWORD '{}'".format(ODD.replace("'", "''")))
    sql("CREATE SCHEMA own AUTHORIZATION odd")
    rules = cluster.folder / "data" / "pg_hba.conf"
    rules.write_text("host all odd 127.0.0.1/32 scram-sha-256\n" + rules.read_text())
    sql("SELECT pg_reload_conf()")
    where = f"127.0.0.1:{free_port()},{url.rpartition('@')[2]}"

    refusal = parlour(f"postgresql://odd@{where}?password=wrong-s3cret", "migrate", fails=True)
    assert "password authentication failed" in refusal and "Connection refused" in refusal and "s3cret" not in refusal

    odd = f"postgresql://odd:{ODD}@{where}?options=-c%20search_path%3Down"
    assert parlour(odd, "migrate") == f"postgresql://odd@{where} is up to date.\n"
    with ThreadServer(odd) as node:
        assert Table(node, "suit-quiz", 1).play()["status"] == "finished"
        eventually(lambda: is_ready(node))
    assert sql("SELECT (SELECT count(*) FROM own.sessions), (SELECT count(*) FROM sessions)").fetchone() == (1, 0)


def test_an_old_sqlite_is_refused_before_a_file_is_made(tmp_path, monkeypatch):
    monkeypatch.setenv("PARLOUR_DATABASE_URL", f"sqlite:///{tmp_path}/parlour.db")
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(CommandError, match=r"SQLite 3\.34\.1, and Parlour needs 3\.35 or later"):
        migrate()
    assert list(tmp_path.iterdir()) == []


def test_an_old_postgresql_is_refused(url, sql, monkeypatch):
    major = sql("SELECT 1").connection.info.server_version // 10_000
    monkeypatch.setenv("PARLOUR_DATABASE_URL", url)
    monkeypatch.setattr(schema, "_OLDEST_POSTGRES", major + 1)
    with pytest.raises(CommandError, match=f"PostgreSQL {major}, and Parlour needs {major + 1} or later"):
        migrate()


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_in_another_encoding_is_refused(cluster, sql, encoding):
    sql(f"CREATE DATABASE {encoding} ENCODING '{encoding}' TEMPLATE template0")
    refusal = parlour(cluster.url(encoding.lower()), "migrate", fails=True)
    assert f"encoding is {encoding}, and Parlour needs UTF8" in refusal


def test_sqlites_log_shrinks_again_and_commits_pass_the_drives_cache(tmp_path):
    with closing(connect_sqlite(tmp_path / "a.db")) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT zeroblob(35000000)")
        grown = (tmp_path / "a.db-wal").stat().st_size
        connection.execute("INSERT INTO t VALUES (1)")
        assert (tmp_path / "a.db-wal").stat().st_size == 32 * 2**20 < grown
        assert connection.execute("PRAGMA fullfsync").fetchone() == (1,)
