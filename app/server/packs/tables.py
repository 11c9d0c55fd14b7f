"""The tables of packs, of the content that packs and sessions hold, and of its pictures."""

from sqlalchemy import Index
from sqlmodel import SQLModel

from app.server.kit.database.columns import (
    bytes_column,
    counter_column,
    id_column,
    index_where,
    number_column,
    table_of,
    text_column,
)


class ContentRow(SQLModel, table=True):
    """A pack's content, by its hash. It outlives the pack for as long as a session was dealt from it."""

    __tablename__ = "contents"
    __table_args__ = (Index(None, "hash", "size"),)  # or SQLite would read each body to reach its size

    hash: str = id_column(primary=True)
    body: str = text_column()
    size: int = counter_column()


class PackRow(SQLModel, table=True):
    __tablename__ = "packs"
    __table_args__ = (
        Index(None, "content_hash"),
        Index(None, "token_hash", unique=True),
        index_where("ix_packs_owner", "owner", "id", where="owner IS NOT NULL"),
    )

    id: str = id_column(primary=True)
    owner: str | None = id_column(nullable=True, to="api_keys.id")
    token_hash: str = id_column()
    kind: str = text_column()
    language: str = text_column()
    title: str = text_column()
    size: int = number_column()
    content_hash: str = id_column(to="contents.hash", cascade=False)
    created_at: int = number_column()
    edits: int = counter_column()

    @property
    def version(self) -> int:
        return self.edits + 1


class SessionContentRow(SQLModel, table=True):
    """A session's hold on the content that it was dealt from."""

    __tablename__ = "session_contents"
    __table_args__ = (Index(None, "hash"), {"sqlite_with_rowid": False})

    session_id: str = id_column(primary=True, to="sessions.id")
    hash: str = id_column(primary=True, to="contents.hash", cascade=False)


class MediaRow(SQLModel, table=True):
    """A user's picture."""

    __tablename__ = "media"
    __table_args__ = (
        Index(None, "owner", "digest"),
        index_where("ix_media_unused_since", "unused_since", where="unused_since IS NOT NULL"),
    )

    id: str = id_column(primary=True)
    owner: str | None = id_column(nullable=True, to="api_keys.id")
    digest: str = id_column()
    size: int = number_column()
    unused_since: int | None = number_column(nullable=True)
    """When it was uploaded, or some content let go of it. The purge clears this if it finds the picture in use."""


class MediaFileRow(SQLModel, table=True):
    """A picture's bytes. They stand apart, or SQLite would write them again whenever `unused_since` changes."""

    __tablename__ = "media_files"

    media_id: str = id_column(primary=True, to="media.id")
    media_type: str = text_column()
    data: bytes = bytes_column()


class ContentMediaRow(SQLModel, table=True):
    """Content's hold on a picture that it shows."""

    __tablename__ = "content_media"
    __table_args__ = (Index(None, "media_id"), {"sqlite_with_rowid": False})

    hash: str = id_column(primary=True, to="contents.hash")
    media_id: str = id_column(primary=True, to="media.id", cascade=False)


CONTENT_MEDIA = table_of(ContentMediaRow)
MEDIA = table_of(MediaRow)
MEDIA_FILES = table_of(MediaFileRow)
CONTENTS = table_of(ContentRow)
PACKS = table_of(PackRow)
SESSION_CONTENTS = table_of(SessionContentRow)
