"""Write the next migration from the difference between the models and the migrations so far.

Usage: python scripts/new_migration.py "Add the table of ..."
"""

import subprocess
import sys
import tempfile

from alembic import command
from alembic.script import ScriptDirectory

from app.server.kit.database import Database
from app.server.schema import alembic_config, migrate


def main(message: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        database = Database(f"sqlite:///{folder}/parlour.db")
        migrate(database)
        with database.transaction(writing=True) as connection:
            config = alembic_config(connection)
            number = int(ScriptDirectory.from_config(config).get_current_head() or 0) + 1
            command.revision(config, message, autogenerate=True, rev_id=f"{number:04}")
        database.close()
    subprocess.run([sys.executable, "-m", "ruff", "format", config.get_main_option("script_location")], check=True)


if __name__ == "__main__":
    main(sys.argv[1])
