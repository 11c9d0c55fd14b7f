"""The tables of LTI. None holds a person's name or user id: those are in `players` alone."""

from sqlalchemy import Index
from sqlmodel import SQLModel

from app.server.kit.database.columns import flag_column, id_column, index_where, number_column, table_of, text_column


class SigningKeyRow(SQLModel, table=True):
    """One of our own keys. The newest signs, and one that has been replaced is published until `expires_at`."""

    __tablename__ = "lti_keys"

    id: str = id_column(primary=True)
    private_key: str = text_column()
    created_at: int = number_column()
    expires_at: int | None = number_column(nullable=True)


class PlatformRow(SQLModel, table=True):
    """A registration. It has a `jwks_url` or a `public_key`, and `deployments` is a JSON list."""

    __tablename__ = "lti_platforms"
    __table_args__ = (Index(None, "issuer", "client_id", unique=True),)

    id: str = id_column(primary=True)
    owner: str = id_column(to="api_keys.id")
    issuer: str = id_column()
    client_id: str = id_column()
    deployments: str = text_column()
    auth_url: str = text_column()
    token_url: str = text_column()
    audience: str | None = text_column(nullable=True)
    jwks_url: str | None = text_column(nullable=True)
    public_key: str | None = text_column(nullable=True)
    created_at: int = number_column()


class TicketRow(SQLModel, table=True):
    """Something that may be done once: a registration, a launch or a teacher's choice."""

    __tablename__ = "lti_tickets"
    __table_args__ = (Index(None, "expires_at"),)

    hash: str = id_column(primary=True)
    body: str = text_column()
    expires_at: int = number_column()


class ActivityRow(SQLModel, table=True):
    """What a teacher chose. It never changes, so the links of a copied course can share it."""

    __tablename__ = "lti_activities"
    __table_args__ = (index_where("ix_lti_activities_awaited_in", "awaited_in", where="awaited_in IS NOT NULL"),)

    id: str = id_column(primary=True)
    owner: str = id_column(to="api_keys.id")
    body: str = text_column()
    created_at: int = number_column()
    awaited_in: str | None = id_column(nullable=True)  # a hash of the course it was chosen for, until a link names it


class LinkRow(SQLModel, table=True):
    """A link in a course. `session_id` is its lesson's waiting room, or the last single session that a launch met.

    Either may have been deleted since.
    """

    __tablename__ = "lti_links"
    __table_args__ = (
        Index(None, "platform_id", "place", unique=True),
        Index(None, "platform_id", "context_id"),
        Index(None, "session_id"),
    )

    id: str = id_column(primary=True)
    platform_id: str = id_column(to="lti_platforms.id")
    place: str = id_column()  # a hash of the deployment, the context and the resource link
    context_id: str = text_column()
    resource_link_id: str = text_column()
    named_activity: str | None = text_column(nullable=True)  # what the platform last sent
    activity_id: str | None = id_column(nullable=True, to="lti_activities.id", cascade=False)
    session_id: str | None = id_column(nullable=True)
    line_item_url: str | None = text_column(nullable=True)
    line_items_url: str | None = text_column(nullable=True)
    roster_url: str | None = text_column(nullable=True)
    host_seed: str | None = text_column(nullable=True)
    hosted_at: int | None = number_column(nullable=True)
    applied_activity_id: str | None = id_column(nullable=True)  # the choice that its lesson or session follows
    has_new_class: bool = flag_column()  # most of its pupils have left, and no teacher has yet said what to do
    title: str | None = text_column(nullable=True)  # in the course
    family: str | None = text_column(nullable=True)  # the platform's product, such as `canvas`


SIGNING_KEYS = table_of(SigningKeyRow)
PLATFORMS = table_of(PlatformRow)
TICKETS = table_of(TicketRow)
ACTIVITIES = table_of(ActivityRow)
LINKS = table_of(LinkRow)
