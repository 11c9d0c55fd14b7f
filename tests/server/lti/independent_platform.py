"""A platform made of `lti1p3platform`, which others wrote. It signs, checks and answers; this only serves it."""

from cryptography.hazmat.primitives import serialization as pem
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService, NamesRoleProvisioningService

from tests.server.lti.loopback import Site, answer, posting
from tests.server.lti.strict_platform import ROLE, rsa_key

PEOPLE = {"t1": ("Ms Reed", "Instructor"), "u1": ("Ana", "Learner"), "u2": ("Bo", "Learner")}


class _Configuration(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self):
        return self._registration


class _Request(Request):
    def build_metadata(self, call):
        body = call.json if call.body else None
        return {"method": call.method, "get_data": call.query, "form_data": {}, "headers": call.headers, "json": body}


class _Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return answer(302, Location=url)


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return posting(launch_data.pop("launch_url"), launch_data)


class _Gradebook(AssignmentsGradesService):
    find_lineitems = find_lineitem = create_lineitem = update_lineitem = delete_lineitem = get_results = None

    def update_score(self, line_item_id, score):
        self.scores[score["userId"]] = (score["scoreGiven"], score["scoreMaximum"])
        return UpdateScoreStatus.SUCCESS


class _Roster(NamesRoleProvisioningService):
    def get_member_data_page(self, rlid=None):
        members = [{"user_id": user, "name": name, "roles": [ROLE + role]} for user, (name, role) in PEOPLE.items()]
        return {"content": members, "has_next": False}

    def get_context_by_id(self):
        return Context(id="course", label="7B", title="Science")

    def is_resource_link_valid(self, context_id, resource_link_id):
        return resource_link_id == "link"


class IndependentPlatform(Site):
    def __init__(self, tool_url):
        super().__init__()
        key, self.items, self.scores = rsa_key("first"), [], {}
        private = key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
        public = key.public_key().public_bytes(pem.Encoding.PEM, pem.PublicFormat.SubjectPublicKeyInfo)
        registration = (
            Registration()
            .set_iss(self.url)
            .set_client_id("parlour")
            .set_deployment_id("1")
            .set_oidc_login_url(f"{tool_url}/lti/login")
            .set_launch_url(f"{tool_url}/lti/launch")
            .set_deeplink_launch_url(f"{tool_url}/lti/launch")
            .set_tool_key_set_url(f"{tool_url}/lti/jwks")
            .set_platform_private_key(private.decode())
            .set_platform_public_key(public.decode())
        )
        self.configuration = _Configuration(registration=registration)

    def on_course(self, call):
        return answer(
            body=f'<iframe id="tool" src="/start?user={call.query["user"]}" width="100%" height="700"></iframe>'
        )

    def on_start(self, call):
        login = _Login(None, self.configuration)
        login.set_lti_message_hint("play" if self.items else "choose")
        return login.initiate_login(call.query["user"])

    def on_auth(self, call):
        launch, (name, role) = _Launch(_Request(call), self.configuration), PEOPLE[user := call.query["login_hint"]]
        launch.set_user_data(user, [ROLE + role], name)
        launch.set_launch_context_claim("course")
        if call.query["lti_message_hint"] == "choose":
            launch.set_dl(f"{self.url}/chosen", extra_data={"row": 1})
        else:
            launch.set_resource_link_claim("link")
            launch.set_custom_parameters_claim(self.items[0]["custom"])
            launch.set_ags(f"{self.url}/columns", f"{self.url}/columns/1").set_nrps(f"{self.url}/members")
        return launch.lti_launch()

    def on_chosen(self, call):
        self.items += self.configuration.validate_deeplinking_resp(call.form)
        return answer(body="<h1>Back in the course</h1>")

    def on_jwks(self, call):
        return answer(body=self.configuration.get_jwks())

    def on_token(self, call):
        return answer(body=self.configuration.get_access_token(call.form))

    def on_members(self, call):
        service = _Roster(_Request(call), self.configuration, f"{self.url}/members")
        reply = service.handle_resp(service.handle_get_members)
        return answer(reply.code, reply.result)

    def on_columns(self, call):
        assert call.path == "/columns/1/scores"
        service = _Gradebook(_Request(call), self.configuration, f"{self.url}/columns", f"{self.url}/columns/1")
        service.scores = self.scores
        return answer(service.handle_resp(service.handle_update_score, line_item_id="1").code)
