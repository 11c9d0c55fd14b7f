"""Following a stream of turns, as `parlour_client` does it."""

from parlour_client.streaming import Follower

__all__ = ["Follower"]
