"""Keep what a release promises: `python -m tests.release.freeze v2` writes tests/release/v2/.

It holds the contract, the other names that programs use, the example plug-in, and the database that storing.py fills.
Every later release is tested against each such folder, so one that has been released is never written again.
"""

import base64
import gzip
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from sqlalchemy import MetaData, select

from tests.release.outside import outside_systems
from tests.release.remote import Checkout, RemoteServer
from tests.release.storing import store
from tests.release.surface import surface
from tests.server.lti.conftest import ON_LOOPBACK
from tests.support.paths import ROOT

EXAMPLE = ROOT / "examples/lowest-number"


def all_rows(connection):
    tables = MetaData()
    tables.reflect(connection)
    return {
        table.name: [dict(row) for row in connection.execute(select(table)).mappings()]
        for table in tables.sorted_tables
    }


def stored_database():
    """As JSON, with bytes in Base64."""
    with tempfile.TemporaryDirectory() as scratch, outside_systems() as outside:
        checkout, url = Checkout(ROOT, Path(sys.executable)), f"sqlite:///{scratch}/parlour.db"
        with RemoteServer(checkout, url, with_example=True, **ON_LOOPBACK) as server:
            outside.turn_to(server)
            kept = store(server, outside)
        kept |= {"rows": server.transaction(all_rows), "addresses": outside.addresses(), "platform": outside.memory()}
    return json.dumps(kept, default=lambda data: base64.b64encode(data).decode())


def archive_example(target):
    """In an archive, no formatter or search-and-replace can bring it up to date."""
    with ZipFile(target, "w") as archive:
        for name in subprocess.check_output(["git", "ls-files"], cwd=EXAMPLE, text=True).splitlines():
            archive.writestr(ZipInfo(name), (EXAMPLE / name).read_bytes(), ZIP_DEFLATED)


def main(name):
    folder = Path(__file__).parent / name
    if folder.exists():
        sys.exit(f"{folder} exists, and a frozen release is never written again.")
    database = stored_database()
    lines = (f" {json.dumps(name)}: {json.dumps(parameters)}" for name, parameters in sorted(surface().items()))
    folder.mkdir()
    (folder / "database.json.gz").write_bytes(gzip.compress(database.encode(), mtime=0))
    (folder / "surface.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    shutil.copy(ROOT / "openapi/openapi.json", folder)
    archive_example(folder / "example.zip")


if __name__ == "__main__":
    main(sys.argv[1])
