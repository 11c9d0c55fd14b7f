"""Raw sockets to a test's own server, and a search of every table."""

import json
import os
import socket
from contextlib import suppress
from urllib.parse import urlsplit

from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import inspect

from tests.support.forks import run_parlour
from tests.support.servers import ThreadServer


def own_server(tmp_path, **settings):
    return ThreadServer(f"sqlite:///{tmp_path}/parlour.db", **settings)


def parlour(database_url, *arguments, fails=False, cold=False):
    """Run the command. Gives what it printed, or its one line of complaint."""
    done = run_parlour(*arguments, cold=cold, env={**os.environ, "PARLOUR_DATABASE_URL": database_url})
    assert done.returncode == int(fails), done.stderr
    assert not fails or done.stderr.count("\n") == 1
    return done.stderr if fails else done.stdout


def connect(server, receive_buffer=None):
    connection = socket.socket()
    connection.settimeout(30)
    if receive_buffer:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
    connection.connect(("127.0.0.1", urlsplit(server.url).port))
    return connection


def head(method, path, token=None, *more):
    lines = [f"{method} {path} HTTP/1.1", "Host: parlour.test", *more]
    return "\r\n".join([*lines, *([f"Authorization: Bearer {token}"] if token else []), "", ""]).encode()


def read_to_end(connection):
    received = b""
    with suppress(ConnectionResetError):
        while chunk := connection.recv(65536):
            received += chunk
    return received


def last_words(connection):
    """The status and the code of the problem that a connection ends with."""
    problem = json.loads(read_to_end(connection).partition(b"\r\n\r\n")[2])
    return problem["status"], problem["code"]


def samples(server, **options):
    response = server.http.get("/metrics", **options)
    assert response.status_code == 200
    return [sample for family in text_string_to_metric_families(response.text) for sample in family.samples]


def metric(server, name, **labels):
    return sum(s.value for s in samples(server) if s.name == name and labels.items() <= s.labels.items())


def tables_holding(server, text):
    """By what the database itself lists, so that a new table is searched too."""

    def search(connection):
        names = inspect(connection).get_table_names()
        rows = {name: connection.exec_driver_sql(f'SELECT * FROM "{name}"').all() for name in names}
        return {name for name in names if any(text in str(cell).lower() for row in rows[name] for cell in row)}

    return server.transaction(search)
