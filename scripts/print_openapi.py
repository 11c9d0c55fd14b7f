"""Print the contract: `make openapi`."""

import json

from app.games.registry import BUILT_IN
from app.server.application import create_app

print(json.dumps(create_app(games=BUILT_IN).openapi(), indent=1, sort_keys=False))
