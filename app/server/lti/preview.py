"""A teacher's look at a link as a pupil: a game of their own, apart from the class, which sends no grade."""

from collections.abc import Mapping

from app.content.wording import stand_in_name
from app.engine.game import AnyGame
from app.server.access.service import Quotas, Usage, hash_token, new_token
from app.server.kit.database import Database
from app.server.lessons.service import seat_bots
from app.server.lti.activities import Activity
from app.server.lti.classroom import Entrant
from app.server.sessions.service import (
    Person,
    SessionFactory,
    SessionPlan,
    Writer,
    insert_new_session,
    seat_person,
    start_game,
)


class Previews:
    def __init__(
        self, games: Mapping[str, AnyGame], database: Database, quotas: Quotas, factory: SessionFactory, writer: Writer
    ) -> None:
        self._games = games
        self._database = database
        self._quotas = quotas
        self._factory = factory
        self._writer = writer

    async def open(self, activity: Activity, owner: str, entrant: Entrant) -> str:
        """Start a session, with house bots where the game needs others, and give its one seat's token."""
        game, token = self._games[activity.game], new_token()
        options = game.options_type.model_validate(activity.table_options)
        plan = SessionPlan(
            game, activity.language, options, owner, joining="closed", metadata={"lti": {"preview": True}}
        )
        content = await self._factory.gather_content(plan)
        edit = self._factory.new_session(plan, content, None)
        name = entrant.name or stand_in_name(activity.language, "player", 1)
        seat_person(edit, Person(name, entrant.user_id, hash_token(token)))
        seat_bots(edit, game.min_players - 1 if game.bots else 0)
        if len(edit.session.table.roster.active) >= game.min_players:
            start_game(edit)
        async with self._quotas.room_for(owner, Usage(open_sessions=1)):
            await self._database.write(lambda connection: insert_new_session(connection, edit, content))
        self._writer.adopt(edit.session)
        return token
