"""What a lesson's sessions may do on their own."""

from app.engine.messages import Message
from app.server.sessions.service import SessionPolicy

TABLE_POLICY = SessionPolicy(
    why_no_code=Message("A lesson's table has no join code. Pupils join the lesson.", reason="table_has_no_code"),
    why_no_rematch=Message("A lesson's session has no rematch. Open another round.", reason="lesson_has_no_rematch"),
    why_no_replay_for_players=Message(
        "Others in this lesson may still be dealt the same, so only its host may read the replay.",
        reason="replay_holds_lesson",
    ),
    why_no_seating=Message(
        "A lesson's pupils and their tokens are changed through /v1/lessons.", reason="seats_belong_to_lesson"
    ),
    why_no_closing_time=Message(
        "A table closes with its lesson. Move the lesson's closes_at, or give a pupil an attempt with their own.",
        reason="closing_belongs_to_lesson",
    ),
    revokes_tokens_elsewhere=False,
)
WAITING_ROOM_POLICY = TABLE_POLICY._replace(
    why_no_code=None,
    why_no_hosting=Message(
        "This is a lesson's waiting room. Start, change or delete the lesson through /v1/lessons.",
        reason="is_waiting_room",
    ),
    is_waiting_room=True,
    sends_notices=False,
)
