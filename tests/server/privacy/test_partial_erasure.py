"""An erasure that meets a damaged session still leaves no trace of the sound ones."""

from sqlalchemy import text

from tests.server.privacy.test_erasure import Pupil
from tests.support.servers import ForkedServer
from tests.support.table import refused


def test_on_sqlite_the_sound_sessions_are_gone_from_the_files_too(tmp_path):
    def files():
        return b"".join(path.read_bytes() for path in tmp_path.iterdir())

    with ForkedServer(f"sqlite:///{tmp_path}/parlour.db") as server:
        pupil, namesake, key = Pupil(), Pupil(), server.new_key()
        pupil.external_id = pupil.seat["external_id"] = namesake.external_id
        damaged = namesake.table(server, "one-word", key)
        pupil.table(server, "one-word", key)
        spoil = text("UPDATE moves SET move = '{' WHERE session_id = :id AND seq = 1")
        server.transaction(lambda connection: connection.execute(spoil, {"id": damaged.id}), writing=True)
        assert pupil.marker.encode() in files()
        refused(pupil.erase(server, key), 500, "session_damaged")
        assert pupil.marker.encode() not in files()
