"""Lists are `{items, next}`, paged by `?after=NEXT&limit=`."""

from typing import Annotated

from fastapi import Query

DEFAULT_LIMIT = 100

After = Annotated[str, Query(max_length=200, description="The `next` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most items to give.")]
