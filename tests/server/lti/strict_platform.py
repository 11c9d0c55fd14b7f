"""A learning platform that is as strict as Moodle and Canvas are, and asserts whatever they would refuse."""

import secrets
from collections import Counter
from datetime import datetime
from functools import cache
from urllib.parse import urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from tests.server.lti.loopback import Site, answer, posting

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DL = "https://purl.imsglobal.org/spec/lti-dl/claim/"
AGS = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
NRPS = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
SCORE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
LINE_ITEM = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"
READ_LINE_ITEM = LINE_ITEM + ".readonly"
RESULT = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"
CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
GROUPS = {"moodle": "$Moodle.Person.userGroupIds", "canvas": "$Canvas.group.contextIds"}
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
_STORAGE = """<script>
const kept = {};
onmessage = ({data, origin, source}) => {
  if (data.subject === "lti.put_data") kept[origin + data.key] = data.value;
  source.postMessage({...data, subject: data.subject + ".response", value: kept[origin + data.key] ?? null}, origin);
};
</script>"""


@cache
def rsa_key(name):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def _percent(score):
    return round(100 * score["scoreGiven"] / score["scoreMaximum"], 2)


class StrictPlatform(Site):
    """`family` is `moodle` or `canvas`. It keeps the server's time."""

    def __init__(self, server, family="moodle"):
        super().__init__()
        self.server, self.family, self.tool_url = server, family, server.url
        self.client_id, self.deployment, self.kid = secrets.token_hex(6), "7", "first"
        self.scopes = {SCORE, LINE_ITEM, READ_LINE_ITEM, RESULT, ROSTER}
        self.members = {}  # user id: what the roster says of them
        self.groups = {}  # user id: the ids of their groups, between commas
        self.audiences = {}  # resource link id: the only learners who may open it
        self.page_size = 3 if family == "moodle" else 50
        self.links = {}  # resource link id: its content item
        self.editing = None  # the link that Deep Linking is to change
        self.columns = {}  # column id: resource link id
        self.gradebook = {}  # (column id, user id): the score, and when it was changed
        self.results = {}  # (column id, user id): the score that the results service gives
        self.teachers_grades = {}  # (column id, user id): a grade out of 100 that a teacher typed
        self.submissions, self.allowed_attempts = Counter(), None  # Canvas's, by (column id, user id)
        self.score_replies = []  # given in place of the next answers
        self.calls = {"jwks": 0, "token": 0, "scores": 0, "members": 0}
        self.registration_token, self.registered = "once", None
        self.access, self._logins, self._used_ids = {}, {}, set()

    @property
    def now(self):
        return self.server.clock.now() // 1000

    def enrol(self, user, name=None, role="Learner", status="Active"):
        self.members[user] = {
            "user_id": user,
            "roles": [role if self.family == "moodle" else ROLE + role],
            "status": status,
        }
        self.members[user] |= {"name": name} if name else {}

    def grades(self, link="1"):
        """What the gradebook shows, out of 100."""
        sent = {cell: _percent(score) for cell, (score, _) in self.gradebook.items() if "scoreGiven" in score}
        return {
            user: each for (column, user), each in (sent | self.teachers_grades).items() if self.columns[column] == link
        }

    def grade_by_hand(self, user, percent, column="c0"):
        """Canvas also writes it in the result, if a tool has made one."""
        self.teachers_grades[column, user] = percent
        if self.family == "canvas" and (held := self.results.get((column, user))):
            self.results[column, user] = {**held, "scoreGiven": percent, "scoreMaximum": 100}

    # Registration

    def registration_url(self, invitation):
        given = {"openid_configuration": f"{self.url}/configuration", "registration_token": "once"}
        return f"{invitation}?{urlencode(given)}"

    def on_configuration(self, call):
        assert self.family == "moodle" or call.headers["Authorization"] == "Bearer once"
        paths = {
            "authorization_endpoint": "auth?site=1",
            "registration_endpoint": "register",
            "token_endpoint": "token",
        }
        return answer(
            body={
                "issuer": self.url,
                "jwks_uri": f"{self.url}/jwks",
                **{name: f"{self.url}/{path}" for name, path in paths.items()},
                "scopes_supported": [*self.scopes, "openid"],
                "https://purl.imsglobal.org/spec/lti-platform-configuration": {"product_family_code": self.family},
                **({"authorization_server": "localhost"} if self.family == "canvas" else {}),
            }
        )

    def on_register(self, call):
        if call.headers["Authorization"] != f"Bearer {self.registration_token}":
            spent = {"errorMessage": "JWT did not include expected contents"}
            return answer(401, "token_already_used" if self.family == "moodle" else spent)
        asked, tool = call.json, call.json[TOOL]
        assert call.headers["Content-Type"] == "application/json"
        assert (asked["application_type"], asked["response_types"]) == ("web", ["id_token"])
        assert set(asked["grant_types"]) == {"client_credentials", "implicit"}
        assert asked["token_endpoint_auth_method"] == "private_key_jwt"
        assert set(asked["scope"].split()) <= self.scopes
        assert tool["domain"] == urlsplit(tool["target_link_uri"]).netloc
        assert [each["type"] for each in tool["messages"]] == ["LtiDeepLinkingRequest"]
        assert self.family == "moodle" or "assignment_selection" in tool["messages"][0]["placements"]
        self.registration_token, self.registered = None, asked
        self.scopes = set(asked["scope"].split())
        deployed = {"deployment_id": self.deployment} if self.family == "moodle" else {}
        return answer(body={**asked, "client_id": self.client_id, TOOL: tool | deployed})

    def on_jwks(self, call):
        self.calls["jwks"] += 1
        key = RSAAlgorithm.to_jwk(rsa_key(self.kid).public_key(), as_dict=True)
        return answer(body={"keys": [{"kty": "oct", "k": "AA"}, {**key, "kid": self.kid, "use": "sig"}]})

    # Launching

    def claims(self, user, link):
        """Without a link, those of a Deep Linking request."""
        member = self.members[user]
        common = {
            "sub": user,
            **({"name": member["name"]} if "name" in member else {}),
            LTI + "roles": [role if "#" in role else ROLE + role for role in member["roles"]],
            LTI + "version": "1.3.0",
            LTI + "deployment_id": self.deployment,
            LTI + "target_link_uri": f"{self.tool_url}/lti/launch",
            LTI + "context": {"id": "2"},
            LTI + "tool_platform": {"product_family_code": self.family},
        }
        if link is None:
            settings = {"deep_link_return_url": f"{self.url}/chosen?id=7", "accept_types": ["ltiResourceLink"]}
            settings["data"] = "opaque <&> data"
            if self.family == "moodle":  # which tells the name of the link that is being changed, and nothing else
                settings["title"] = self.links[self.editing]["title"] if self.editing else "Parlour"
            return common | {LTI + "message_type": "LtiDeepLinkingRequest", DL + "deep_linking_settings": settings}
        own = [self._column_url(column) for column, owner in self.columns.items() if owner == link]
        return common | {
            LTI + "message_type": "LtiResourceLinkRequest",
            LTI + "resource_link": {"id": link, "title": self.links.get(link, {}).get("title", "Week 1")},
            LTI + "custom": self._custom(link, user) or [],  # PHP's empty object
            AGS: {"lineitems": f"{self.url}/columns?type_id=7", **({"lineitem": own[0]} if own else {})},
            NRPS: {"context_memberships_url": f"{self.url}/members?type_id=7"},
        }

    def _custom(self, link, user):
        given = self.links.get(link, {}).get("custom", {})
        return {
            name: self.groups.get(user, "") if each == GROUPS[self.family] else each for name, each in given.items()
        }

    def login_fields(self, user, link, change=None, sign=None):
        """`change` replaces claims, and removes those that it sets to None. `sign` makes the token of them."""
        hint = f'{{"launchid":"{secrets.token_hex(4)}"}}'
        self._logins[hint] = (user, link, change or {}, sign or self.sign)
        fields = {"iss": self.url, "login_hint": user, "lti_message_hint": hint, "client_id": self.client_id}
        fields |= {"target_link_uri": f"{self.tool_url}/lti/launch", "lti_deployment_id": self.deployment}
        return fields | ({"lti_storage_target": "forwarding"} if self.family == "canvas" else {})

    def sign(self, claims, key=None):
        return jwt.encode(claims, rsa_key(key or self.kid), "RS256", {"kid": self.kid})

    def on_auth(self, call):
        asked = dict(call.query)
        user, link, change, sign = self._logins.pop(asked.pop("lti_message_hint"))  # each works once
        state, nonce = asked.pop("state"), asked.pop("nonce")
        assert asked == {
            "site": "1",
            "scope": "openid",
            "response_type": "id_token",
            "response_mode": "form_post",
            "prompt": "none",
            "client_id": self.client_id,
            "redirect_uri": f"{self.tool_url}/lti/launch",
            "login_hint": user,
        }
        envelope = {"iss": self.url, "aud": self.client_id, "iat": self.now, "exp": self.now + 60, "nonce": nonce}
        claims = {
            name: value for name, value in (envelope | self.claims(user, link) | change).items() if value is not None
        }
        return posting(asked["redirect_uri"], {"id_token": sign(claims), "state": state})

    def course_url(self, user, link=None):
        host = "school.localhost" if self.family == "canvas" else "localhost"
        return f"http://{host}:{self.port}/course?{urlencode({'user': user, 'link': link or ''})}"

    def on_course(self, call):
        """Canvas keeps a tool's data in a frame from the host of its authorisation address."""
        storage = f'<iframe name="forwarding" src="{self.url}/storage" hidden></iframe>' * (self.family == "canvas")
        source = call.query.get("frame") or f"/start?{urlencode(call.query)}"
        script = f"heard = []; onmessage = (event) => heard.push(event.data); onload = () => tool.src = {source!r}"
        frame = '<iframe id="tool" style="width: 100%; height: 95vh; border: 0"></iframe>'
        return answer(body=f"<!doctype html>{storage}{frame}<script>{script}</script>")

    def on_storage(self, call):
        return answer(body=_STORAGE)

    def on_start(self, call):
        return posting(f"{self.tool_url}/lti/login", self.login_fields(call.query["user"], call.query.get("link")))

    def _from_tool(self, token, audience):
        keys = jwt.PyJWKSet.from_dict(self.server.http.get("/lti/jwks").json())
        key = keys[jwt.get_unverified_header(token)["kid"]]
        untimed = {"verify_exp": False, "verify_iat": False}
        claims = jwt.decode(token, key, ["RS256"], untimed, audience=audience, issuer=self.client_id)
        assert claims["iat"] <= self.now < claims["exp"]
        return claims

    def on_chosen(self, call):
        claims = self._from_tool(call.form["JWT"], self.url)
        assert call.query == {"id": "7"}
        assert (claims[LTI + "message_type"], claims[LTI + "version"]) == ("LtiDeepLinkingResponse", "1.3.0")
        assert (claims[LTI + "deployment_id"], claims[DL + "data"]) == (self.deployment, "opaque <&> data")
        assert claims["nonce"]
        for item in claims[DL + "content_items"]:
            assert item["type"] == "ltiResourceLink"
            assert all(isinstance(value, str) and name.islower() for name, value in item["custom"].items())
            if due := item.get("submission"):
                assert datetime.fromisoformat(due["endDateTime"]).tzinfo
            if self.editing:
                self.links[self.editing] = item
            else:
                self.add_link(item)
        self.editing = None
        return answer(body="<h1>Back in the course</h1>")

    def add_link(self, item):
        link = str(len(self.links) + 1)
        self.links[link] = item
        if "lineItem" in item:
            assert item["lineItem"]["scoreMaximum"] > 0
            self.columns[f"c{len(self.columns)}"] = link
        return link

    # Services

    def on_token(self, call):
        self.calls["token"] += 1
        form = call.form
        assert call.headers["Content-Type"] == "application/x-www-form-urlencoded"
        assert form["grant_type"] == "client_credentials"
        assert form["client_assertion_type"] == "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
        claims = self._from_tool(form["client_assertion"], f"{self.url}/token")
        assert claims["sub"] == self.client_id
        assert claims["jti"] not in self._used_ids
        self._used_ids.add(claims["jti"])
        granted = self.scopes.intersection(form["scope"].split())
        if not granted and self.family == "moodle":
            return answer(400, {"error": "invalid_scope"})
        self.access[token := secrets.token_hex(8)] = (granted, self.now + 3600)
        return answer(
            body={"access_token": token, "token_type": "Bearer", "expires_in": 3600, "scope": " ".join(granted)}
        )

    def _allows(self, call, *scopes):
        assert call.query["type_id"] == "7"
        granted, until = self.access.get(call.headers["Authorization"].removeprefix("Bearer "), (set(), 0))
        return until > self.now and granted.intersection(scopes)

    def on_members(self, call):
        self.calls["members"] += 1
        assert call.headers["Accept"] == "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
        if not self._allows(call, ROSTER):
            return answer(401)
        link, members = (
            call.query.get("rlid"),
            [each for each in self.members.values() if TEST_USER not in each["roles"]],
        )
        if link and self.family == "canvas":
            if link not in self.columns.values():  # it is no assignment
                return answer(400, {"errors": {"message": "Requested ResourceLink was not found"}})
            members = [each | {"message": [{LTI + "custom": self._custom(link, each["user_id"])}]} for each in members]
        if link in self.audiences:
            teachers = [each["user_id"] for each in members if not each["roles"][0].endswith("Learner")]
            members = [each for each in members if each["user_id"] in (*self.audiences[link], *teachers)]
        start = int(call.query.get("from", 0))
        end = start + self.page_size
        relations = {"first": 0, **({"next": end} if end < len(members) else {}), "current": start}
        pages = {name: urlencode(call.query | {"from": at}) for name, at in relations.items()}
        links = (f'<{self.url}/members?{query}>; rel="{name}"' for name, query in pages.items())
        return answer(body={"members": members[start:end]}, Link=",".join(links))

    def _column_url(self, column):
        return f"{self.url}/columns/{column}/lineitem?type_id=7"

    def on_columns(self, call):
        if call.path != "/columns":
            return self._results(call) if call.path.endswith("/results") else self._score(call)
        if not self._allows(call, LINE_ITEM, *[READ_LINE_ITEM] * (call.method == "GET")):
            return answer(401)
        if call.method == "GET":
            assert call.headers["Accept"] == "application/vnd.ims.lis.v2.lineitemcontainer+json"
            own = [column for column, link in self.columns.items() if link == call.query["resource_link_id"]]
            return answer(body=[{"id": self._column_url(each), "resourceLinkId": self.columns[each]} for each in own])
        assert call.headers["Content-Type"] == "application/vnd.ims.lis.v2.lineitem+json"
        assert call.json["label"] and call.json["scoreMaximum"] > 0
        self.columns[column := f"c{len(self.columns)}"] = call.json["resourceLinkId"]
        return answer(201, {**call.json, "id": self._column_url(column)})

    def _results(self, call):
        assert call.headers["Accept"] == "application/vnd.ims.lis.v2.resultcontainer+json"
        column, user = call.path.split("/")[2], call.query["user_id"]
        if not self._allows(call, RESULT):
            return answer(401)
        if column not in self.columns:
            return answer(404)
        held = self.results.get((column, user))
        names = {"userId": "userId", "scoreGiven": "resultScore", "scoreMaximum": "resultMaximum"}
        return answer(body=[{theirs: held[ours] for ours, theirs in names.items() if ours in held}] if held else [])

    def _score(self, call):
        self.calls["scores"] += 1
        column, score = call.path.split("/")[2], call.json
        assert (call.method, call.path) == ("POST", f"/columns/{column}/lineitem/scores")
        assert call.headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json"
        assert isinstance(score["userId"], str)
        if "scoreGiven" in score:
            assert (score["activityProgress"], score["gradingProgress"]) == ("Completed", "FullyGraded")
            assert 0 <= score["scoreGiven"] <= score["scoreMaximum"] > 0
        else:
            assert (score["activityProgress"], score["gradingProgress"]) == ("Initialized", "NotReady")
        if self.score_replies:
            return self.score_replies.pop(0)
        if not self._allows(call, SCORE):
            return answer(401)
        if column not in self.columns:
            return answer(404)
        user, moodle = score["userId"], self.family == "moodle"
        if not self.members.get(user, {"roles": [""]})["roles"][0].endswith("Learner"):
            return answer(400) if moodle else answer(422, {"errors": {"message": f"{user} is not a student"}})
        stamp, (_, changed) = datetime.fromisoformat(score["timestamp"]), self.gradebook.get((column, user), (None, 0))
        if moodle and int(stamp.timestamp()) <= changed:
            return answer(409)
        if stamp.timestamp() < changed:
            return answer(400, {"errors": {"message": "Provided timestamp is before last updated timestamp"}})
        if not moodle:
            return self._score_as_canvas((column, user), score, stamp.timestamp())
        self.gradebook[column, user] = (score, self.now)  # a teacher's override stays on top of it
        return answer(200)

    def _score_as_canvas(self, cell, score, stamp):
        flags = score.get(CANVAS_SUBMISSION, {})
        if flags.get("new_submission", True):
            if self.submissions[cell] == self.allowed_attempts:
                said = "The maximum number of allowed attempts has been reached for this submission"
                return answer(422, {"errors": {"message": said}})
            self.submissions[cell] += 1
        self.results[cell] = score
        # The flag keeps any grade that is there, whoever gave it.
        is_graded = cell[1] in self.grades(self.columns[cell[0]])
        keeps = flags.get("prioritize_non_tool_grade") and is_graded and "scoreGiven" in score
        if not keeps and not flags.get("preserve_score"):
            self.gradebook[cell] = (score, stamp)
            self.teachers_grades.pop(cell, None)
        return answer(200)
