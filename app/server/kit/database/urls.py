"""Reading PARLOUR_DATABASE_URL. No message here quotes it, since any part of a mistyped URL may be the password."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, unquote

from sqlalchemy import exc, make_url

_HINT = "Set PARLOUR_DATABASE_URL to sqlite:///PATH or postgresql://USER:PASSWORD@HOST/NAME."
_SCHEME = re.compile(r"(\w+)(?:\+\w+)?://(.*)", re.DOTALL)
# The password runs to the last @ that a host can follow, so that it may hold any character unescaped.
_USER = r"(?:(?P<user>[^:/]*)(?::(?P<password>.*))?@)?"
_WITH_NAME = re.compile(_USER + r"(?P<hosts>[^/@?]*)/(?P<dbname>[^?]*)(?P<query>\?.*)?", re.DOTALL)
_WITHOUT_NAME = re.compile(_USER + r"(?P<hosts>[^/@?]*)(?P<query>\?.*)?", re.DOTALL)
_HOST_AND_PORT = re.compile(r"(?:\[(.*)\]|([^:/]*))(?::(.*))?")
_BARE_IPV6 = re.compile(r"[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*(%\w+)?", re.IGNORECASE)


class BadDatabaseUrl(ValueError):
    def __init__(self, fault: str = "The database URL cannot be read.") -> None:
        super().__init__(f"{fault} {_HINT}")


@dataclass(frozen=True)
class DatabaseUrl:
    """Either SQLite's file or libpq's connection parameters. It prints without a password."""

    printable: str
    path: Path | None = None
    parameters: dict[str, str] = field(default_factory=dict, repr=False)

    def __str__(self) -> str:
        return self.printable


def parse_url(text: str) -> DatabaseUrl:
    if (found := _SCHEME.fullmatch(text)) is None:
        raise BadDatabaseUrl
    if found[1] in ("postgres", "postgresql"):
        return _postgres_url(found[2])
    if found[1] != "sqlite":
        raise BadDatabaseUrl(f"{found[1]!r} is not a supported database.")
    try:
        file = make_url(text).database
    except (exc.ArgumentError, ValueError):
        raise BadDatabaseUrl from None
    if not file or file == ":memory:":
        raise BadDatabaseUrl("SQLite needs a file, so that no move is lost.")
    return DatabaseUrl(f"sqlite:///{file}", path=Path(file).resolve())


def _postgres_url(rest: str) -> DatabaseUrl:
    """Parse a PostgreSQL URL, with several hosts in libpq's form, `a:1,b:2/name`, or in SQLAlchemy's."""
    from psycopg import pq  # the driver takes a tenth of a second to import

    keywords = {option.keyword.decode() for option in pq.Conninfo.get_defaults()}
    # Cut off first, since an @ among the parameters ends no password.
    parameter = re.search(rf"\?(?:[^?@]*&)?(?:{'|'.join(keywords)})=", rest)
    address, query = (rest[: parameter.start()], rest[parameter.start() :]) if parameter else (rest, "")
    if (found := _WITH_NAME.fullmatch(address) or _WITHOUT_NAME.fullmatch(address)) is None:
        raise BadDatabaseUrl
    parts = found.groupdict()
    pairs = parse_qsl(((parts["query"] or "") + query)[1:])
    if not keywords.issuperset(name for name, _ in pairs):
        raise BadDatabaseUrl("The database URL has a parameter that PostgreSQL's client does not know.")

    listed = ",".join(value for name, value in pairs if name == "host") or unquote(parts["hosts"])
    hosts, ports = zip(*map(_host_and_port, listed.split(",")), strict=True)
    given = {name: unquote(parts.get(name) or "") for name in ("user", "password", "dbname")} | dict(pairs)
    given["host"] = ",".join(hosts)
    given.setdefault("port", ",".join(ports) if any(ports) else _host_and_port(parts["hosts"])[1])
    if not re.fullmatch(r"[0-9,]*", given["port"]):
        raise BadDatabaseUrl("The database URL has a port that is not a number.")

    where = listed + (f":{given['port']}" if given["port"] and not any(ports) else "")
    printable = f"postgresql://{given['user'] + '@' if given['user'] else ''}{where}/{given['dbname']}"
    return DatabaseUrl(printable, parameters={name: value for name, value in given.items() if value})


def _host_and_port(text: str) -> tuple[str, str]:
    if not _BARE_IPV6.fullmatch(text) and (found := _HOST_AND_PORT.fullmatch(text)):
        return found[1] or found[2] or "", found[3] or ""
    return text, ""  # a socket's folder, or an IPv6 address without brackets
