"""Print the contract: `make openapi`."""

import json

from app.server.application import create_app

print(json.dumps(create_app().openapi(), indent=1, sort_keys=False))
