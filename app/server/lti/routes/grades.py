"""What became of the grades that were sent to a learning platform."""

from app.contract.grades import GradeDeliveryPage
from app.server.access.routes import Host, Service
from app.server.kit.http import paging
from app.server.kit.http.bodies import json_router
from app.server.lti import grades

router = json_router("Classroom")


@router.get("/sessions/{session_id}/grade-deliveries")
async def list_grade_deliveries(
    runtime: Service, host: Host, after: paging.After = "", limit: paging.Limit = paging.DEFAULT_LIMIT
) -> GradeDeliveryPage:
    """The grades sent to the gradebook, and those that wait or failed, with why. Empty unless LTI made the session."""
    session = host.session
    found = await runtime.database.read(lambda connection: grades.report(connection, session, after))
    page, following = paging.cut(found, limit, lambda each: each[0])
    return GradeDeliveryPage(items=[delivery for _, delivery in page], next=following)
