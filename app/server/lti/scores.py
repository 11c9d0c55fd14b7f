"""Assignment and Grade Services: writing one score in a gradebook's column, and what the platform's answer means."""

from collections.abc import Collection
from math import isclose
from typing import NamedTuple
from urllib.parse import urlsplit, urlunsplit

import httpx

from app.contract.times import timestamp
from app.server.deliveries.service import DeliveryOutcome, delivered, failed, try_again
from app.server.kit.outgoing import retry_after_seconds
from app.server.lti import claims, platform_api
from app.server.lti.platform_api import PlatformApi
from app.server.lti.tables import PlatformRow

_SCORE = "application/vnd.ims.lis.v1.score+json"
_RESULTS = "application/vnd.ims.lis.v2.resultcontainer+json"
_CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
_SENT = "Sent."
_SENT_UNSEEN = "Sent, but Canvas keeps the grade that it had. Its administrator can let Parlour read results."
_TEACHERS_OWN = "Not sent: the gradebook has a grade that a teacher gave. Clear it there to take this one."


class Score(NamedTuple):
    """With an `out_of` of 0 it takes the grade back."""

    user_id: str
    grade: float
    out_of: float
    earned_at: int
    sent_at: int
    is_first: bool
    maybe_held: Collection[float]
    """Our own scores that the platform may hold for this user, each as a share of its maximum."""


class _Result(claims.PlatformModel):
    userId: str
    resultScore: float | None = None
    resultMaximum: float | None = None


def _below(column: str, name: str) -> str:
    parts = urlsplit(column)
    return urlunsplit(parts._replace(path=f"{parts.path.rstrip('/')}/{name}"))


def _body(score: Score) -> dict[str, object]:
    """Give a score the time of its sending, since Moodle refuses one that is not later than its last change."""
    whose = {"userId": score.user_id, "timestamp": timestamp(score.sent_at)}
    if not score.out_of:
        return {**whose, "activityProgress": "Initialized", "gradingProgress": "NotReady"}
    return {
        **whose,
        "scoreGiven": score.grade,
        "scoreMaximum": score.out_of,
        "activityProgress": "Completed",
        "gradingProgress": "FullyGraded",
        "submission": {"submittedAt": timestamp(score.earned_at)},  # or Canvas would count an outage as lateness
    }


def _outcome(reply: httpx.Response, score: Score) -> DeliveryOutcome:
    status, words = reply.status_code, platform_api.complaint(reply)
    said = f"{status}: {words}" if words and score.user_id not in words else str(status)  # the log outlives an erasure
    if reply.is_success:
        return delivered(_SENT)
    if status == 409 or (status == 400 and "timestamp" in words.lower()):
        return try_again(f"The gradebook has a score that is as recent, or its clock is ahead ({said}).")
    if status in (400, 422):
        return failed(
            f"The platform refused the score ({said}). It takes scores only for learners who are enrolled in the "
            "course, and only while the activity is open to them."
        )
    if status in (404, 410):
        return failed(f"The platform no longer has this gradebook column or course ({said}).")
    if status == 412:
        return failed(f"The platform says that this gradebook column is not Parlour's, or not this link's ({said}).")
    if status in (401, 403) and "rate limit" not in words.lower():
        return try_again(f"The platform did not let Parlour write the score ({said}). Check the tool's services.")
    seconds = retry_after_seconds(reply, score.sent_at)
    return try_again(f"The platform could not take the score now ({said}).", not_before_seconds=seconds)


async def send(api: PlatformApi, platform: PlatformRow, column: str, score: Score) -> DeliveryOutcome:
    return _outcome(await api.call(platform, claims.SCORE_SCOPE, _below(column, "scores"), _SCORE, _body(score)), score)


async def send_to_canvas(api: PlatformApi, platform: PlatformRow, column: str, score: Score) -> DeliveryOutcome:
    """Send a score that uses up one attempt at most, and leaves a teacher's own grade alone.

    `prioritize_non_tool_grade` makes Canvas keep any grade that it has, ours too. So it is left out where Canvas is
    seen to hold ours.
    """
    url = platform_api.with_query(_below(column, "results"), user_id=score.user_id)
    try:
        reply = await api.call(platform, claims.RESULT_SCOPE, url, _RESULTS)
    except platform_api.NotGranted:
        held, is_blind = None, True
    else:
        if not reply.is_success:
            return _outcome(reply, score)
        results = platform_api.parsed(reply, list[_Result], "a pupil's result")
        own = (each for each in results if each.userId == score.user_id)
        shares = (each.resultScore / (each.resultMaximum or 1) for each in own if each.resultScore is not None)
        held, is_blind = next(shares, None), False
    if held is not None and not any(isclose(held, each, abs_tol=1e-4) for each in score.maybe_held):
        return failed(_TEACHERS_OWN)

    async def post(*, is_submission: bool) -> httpx.Response:
        flags = {"new_submission": is_submission, "prioritize_non_tool_grade": held is None}
        if held is None and not score.out_of:
            flags["preserve_score"] = True  # a grade is cleared whoever gave it, unless this is set
        body = {**_body(score), _CANVAS_SUBMISSION: flags}
        return await api.call(platform, claims.SCORE_SCOPE, _below(column, "scores"), _SCORE, body)

    reply = await post(is_submission=score.is_first)
    if reply.status_code == 422 and score.is_first and "attempts" in platform_api.complaint(reply):
        reply = await post(is_submission=False)
    return delivered(_SENT_UNSEEN) if reply.is_success and is_blind and not score.is_first else _outcome(reply, score)
