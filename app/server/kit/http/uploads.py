"""The file in a request's body, which is the file itself or a multipart form."""

import hashlib
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import NamedTuple

from fastapi import Request
from starlette.exceptions import HTTPException

from app.engine.errors import InvalidRequest
from app.engine.text import MAX_LINE, clean_line
from app.server.kit.http.bodies import read_body, reread

FIELD = "file"
_MAX_PARTS = 20
BYTES = {"type": "string", "format": "binary"}
FILE_BODY = {
    "required": True,
    "content": {
        "application/octet-stream": {"schema": BYTES},
        "multipart/form-data": {
            "schema": {
                "type": "object",
                "required": [FIELD],
                "properties": {FIELD: BYTES},
                "additionalProperties": False,
            }
        },
    },
}
"""The `requestBody`, in the contract, of a route that calls `read_upload`."""


class Upload(NamedTuple):
    data: bytes
    name: str | None = None
    """Without its folder and its ending."""

    def fingerprint(self) -> bytes:
        """Hash the file and its name, since each sending of a form has a boundary of its own."""
        return hashlib.sha256(self.data).digest() + (self.name or "").encode()


async def read_upload(request: Request, limit: int) -> Upload:
    body, content_type = await read_body(request, limit), request.headers.get("content-type", "").lower()
    if not content_type.startswith("multipart/form-data"):
        return Upload(body)
    if "boundary=" not in content_type:
        raise InvalidRequest(
            "needs a boundary for multipart/form-data", field="Content-Type", reason="multipart_boundary_missing"
        )
    with suppress(HTTPException):
        async with reread(request).form(max_files=_MAX_PARTS, max_fields=_MAX_PARTS, max_part_size=limit) as form:
            if parts := form.multi_items():
                if [name for name, _ in parts] != [FIELD]:
                    raise InvalidRequest(
                        "must be the form's only field; kind, language and title go in the query",
                        field=FIELD,
                        reason="multipart_other_field",
                    )
                if isinstance(file := form[FIELD], str):  # it has no file name, and was decoded as UTF-8 or Latin-1
                    return Upload(file.encode() if file.encode() in body else file.encode("latin-1"))
                return Upload(await file.read(), _stem(file.filename or ""))
    raise InvalidRequest("The multipart form is malformed or cut short. Send it again.", reason="multipart_malformed")


def _stem(file_name: str) -> str | None:
    try:
        return clean_line(PureWindowsPath(file_name).stem)[:MAX_LINE]
    except ValueError:
        return None
