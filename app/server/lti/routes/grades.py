"""What became of the grades that were sent to a learning platform."""

from typing import Annotated

from app.contract.grades import GradeDeliveryPage
from app.server.kit.http import paging
from app.server.kit.http.routing import json_router
from app.server.kit.http.services import provided
from app.server.lti.grades import GradeService
from app.server.sessions.routes.dependencies import Host

router = json_router("Classroom")
Grades = Annotated[GradeService, provided(GradeService)]


@router.get("/sessions/{session_id}/grade-deliveries")
async def list_grade_deliveries(
    grades: Grades, host: Host, after: paging.After = "", limit: paging.Limit = paging.DEFAULT_LIMIT
) -> GradeDeliveryPage:
    """The grades sent to the gradebook, and those that wait or failed, with why. Empty unless LTI made the session."""
    return await grades.page(host.session, after, limit)
