"""Any game as a PettingZoo environment, played in process by the pure engine. It needs the extra `pettingzoo`."""

from importlib.util import find_spec

if find_spec("pettingzoo") is None:
    raise ModuleNotFoundError("The environment needs PettingZoo: pip install '.[pettingzoo]'", name="pettingzoo")

from app.environment.aec import ParlourEnv, env

__all__ = ["ParlourEnv", "env"]
