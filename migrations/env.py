"""Runs on the connection that `app.server.schema` hands in, inside its transaction."""

from alembic import context

from app.server.schema import METADATA

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=METADATA,
    transactional_ddl=True,
    render_as_batch=True,
)
context.run_migrations()
