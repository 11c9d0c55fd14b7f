"""The outside systems that a stored database names: a webhook's receiver and an LTI platform, both on loopback."""

from contextlib import contextmanager
from types import SimpleNamespace
from typing import NamedTuple

from tests.server.lti.school import School
from tests.server.lti.strict_platform import StrictPlatform
from tests.server.webhooks.support import Receiver

_PLATFORM_MEMORY = ("client_id", "members", "links", "columns")


class Outside(NamedTuple):
    receiver: Receiver
    school: School

    def turn_to(self, server):
        self.school.platform.server, self.school.platform.tool_url = server, server.url

    def addresses(self):
        return [self.receiver.url, self.school.platform.url]

    def memory(self):
        """What the platform has learnt, as JSON."""
        return {name: getattr(self.school.platform, name) for name in _PLATFORM_MEMORY}

    def recall(self, memory):
        vars(self.school.platform).update(memory)


@contextmanager
def outside_systems():
    """They know no server until `turn_to`."""
    with Receiver() as receiver, StrictPlatform(SimpleNamespace(url=None)) as platform:
        yield Outside(receiver, School(platform, register=False))
