"""What platforms say, as far as Parlour reads it. Only what the specifications require must be there."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from app.contract.sessions import ExternalId
from app.engine.text import clean_name
from app.server.kit.outgoing import TargetRefused, parse_url

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
LINE_ITEM_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"
LINE_ITEM_READ_SCOPE = LINE_ITEM_SCOPE + ".readonly"
RESULT_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"
ROSTER_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
VERSION = "1.3.0"
ACTIVITY_PARAMETER = "parlour_activity"
GROUPS_PARAMETER = "parlour_groups"
CANVAS, MOODLE = "canvas", "moodle"

Role = Literal["teacher", "pupil", "previewer", "visitor"]
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"  # Canvas's Student View
_LIS = "http://purl.imsglobal.org/vocab/lis/v2/"
_COURSE_ROLE = re.compile(rf"(?:{re.escape(_LIS)}membership[#/]|urn:lti:role:ims/lis/)?(\w+)(?:[#/]\w+)?")
_ADMINISTRATORS = {f"{_LIS}{kind}person#Administrator" for kind in ("", "institution/", "system/")}
_MAX_NAME = 72  # leaves room for the number that tells namesakes apart


def role_of(roles: Iterable[str]) -> Role:
    """Classify someone by their roles in this course. Canvas also lists those that they hold elsewhere."""
    roles = set(roles)
    here = {found[1] for role in roles if (found := _COURSE_ROLE.fullmatch(role))}
    if here & {"Instructor", "TeachingAssistant", "ContentDeveloper", "Administrator"}:
        return "teacher"
    if "Learner" in here:
        return "previewer" if _TEST_USER in roles else "pupil"
    return "teacher" if roles & _ADMINISTRATORS else "visitor"


def one_line(text: str | None, longest: int) -> str | None:
    """A platform's text as Parlour can keep it, or None where nothing is left."""
    kept = "".join(each if each.isprintable() or each in "\u200c\u200d" else " " for each in text or "")
    try:
        return clean_name(clean_name(kept)[:longest])
    except ValueError:
        return None


def _first_group(custom: dict[str, Any]) -> str | None:
    """Give the lowest id among someone's groups. A platform that knows no such variable sends back its name."""
    ids = [each for part in str(custom.get(GROUPS_PARAMETER) or "").split(",") if (each := one_line(part, 64))]
    return min((each for each in ids if not each.startswith("$")), key=lambda each: (len(each), each), default=None)


def _web_address(text: str) -> str:
    try:
        parse_url(text)
    except TargetRefused as error:
        raise ValueError(str(error)) from None
    return text


def _or_none(value: Any) -> Any:
    """Read an empty value as None: PHP writes an empty object as `[]`, and a missing address as an empty string."""
    return value or None


Url = Annotated[str, StringConstraints(max_length=8000), AfterValidator(_web_address)]
OptionalUrl = Annotated[Url | None, BeforeValidator(_or_none)]
_Object = BeforeValidator(lambda value: value or {})


class PlatformModel(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


class Named(PlatformModel):
    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None

    @property
    def shown_name(self) -> str | None:
        """The name to show, or None where the platform withholds it."""
        parts = f"{self.given_name or ''} {self.family_name or ''}"
        return one_line(self.name, _MAX_NAME) or one_line(parts, _MAX_NAME)


class _Customised(PlatformModel):
    custom: Annotated[dict[str, Any], _Object] = Field({}, alias=LTI + "custom")


class _GroupEnrolment(PlatformModel):
    group_id: str


class Member(Named):
    user_id: ExternalId
    roles: list[str] = []
    status: str | None = None
    group_enrollments: list[_GroupEnrolment] = []
    message: list[_Customised] = []  # what their launch of the link would say

    @property
    def role(self) -> Role:
        return role_of(self.roles)

    @property
    def group(self) -> str | None:
        listed = {GROUPS_PARAMETER: ",".join(each.group_id for each in self.group_enrollments)}
        return next(filter(None, map(_first_group, [*(each.custom for each in self.message), listed])), None)


class Envelope(PlatformModel):
    """The claims of OpenID Connect."""

    iss: str
    aud: str | list[str]
    azp: str | None = None
    exp: float
    iat: float
    nbf: float = 0
    nonce: str


class Titled(PlatformModel):
    id: ExternalId
    title: str | None = None


class Presentation(PlatformModel):
    locale: str | None = None


class Product(PlatformModel):
    product_family_code: str | None = None


class GradeEndpoint(PlatformModel):
    lineitem: OptionalUrl = None
    lineitems: OptionalUrl = None


class RosterEndpoint(PlatformModel):
    context_memberships_url: OptionalUrl = None


class DeepLinkingSettings(PlatformModel):
    deep_link_return_url: Url
    accept_types: list[str]
    accept_lineitem: bool | None = None
    title: str | None = None
    data: Any = None


class Message(Named, _Customised):
    version: Literal["1.3.0"] = Field(alias=LTI + "version")
    deployment_id: ExternalId = Field(alias=LTI + "deployment_id")
    locale: str | None = None
    presentation: Annotated[Presentation, _Object] = Field(Presentation(), alias=LTI + "launch_presentation")
    context: Annotated[Titled | None, BeforeValidator(_or_none)] = Field(None, alias=LTI + "context")
    product: Annotated[Product, _Object] = Field(Product(), alias=LTI + "tool_platform")

    @property
    def context_id(self) -> str:
        return self.context.id if self.context else ""

    @property
    def activity_id(self) -> str | None:
        return one_line(str(self.custom.get(ACTIVITY_PARAMETER) or ""), 64)

    @property
    def group(self) -> str | None:
        return _first_group(self.custom)


class ResourceLaunch(Message):
    sub: ExternalId
    roles: list[str] = Field(alias=LTI + "roles")
    target_link_uri: str = Field(alias=LTI + "target_link_uri")
    resource_link: Titled = Field(alias=LTI + "resource_link")
    grades: Annotated[GradeEndpoint, _Object] = Field(
        GradeEndpoint(), alias="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
    )
    roster: Annotated[RosterEndpoint, _Object] = Field(
        RosterEndpoint(), alias="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
    )


class DeepLinkingLaunch(Message):
    roles: list[str] = Field([], alias=LTI + "roles")
    settings: DeepLinkingSettings = Field(alias=DEEP_LINKING + "deep_linking_settings")
