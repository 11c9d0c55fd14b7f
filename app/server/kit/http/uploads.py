"""The file in a request's body, which is the file itself or a multipart form."""

import hashlib
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import NamedTuple

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from app.engine.errors import InvalidRequest
from app.engine.text import MAX_LINE, clean_line

FIELD = "file"
_MAX_HEADERS = 16


class Upload(NamedTuple):
    data: bytes
    name: str | None = None
    """Without its folder and its ending."""

    def fingerprint(self) -> bytes:
        """The same for the same file, though each sending of a form has a boundary of its own."""
        return hashlib.sha256(self.data).digest() + (self.name or "").encode()


def read_upload(body: bytes, content_type: str) -> Upload:
    media_type, options = parse_options_header(content_type)
    if media_type.lower() != b"multipart/form-data":
        return Upload(body)
    if not options.get(b"boundary"):
        raise InvalidRequest("needs a boundary for multipart/form-data", field="Content-Type")
    return _Form().read(body, options[b"boundary"])


def _one_field() -> InvalidRequest:
    return InvalidRequest("must be the form's only field; kind, language and title go in the query", field=FIELD)


class _Form:
    def __init__(self) -> None:
        self._headers: list[tuple[bytearray, bytearray]] = []
        self._data = bytearray()
        self._begun = self._ended = False

    def read(self, body: bytes, boundary: bytes) -> Upload:
        with suppress(FormParserError):
            parser = MultipartParser(
                boundary,
                {
                    "on_part_begin": self._begin_part,
                    "on_header_begin": self._begin_header,
                    "on_header_field": lambda data, start, end: self._headers[-1][0].extend(data[start:end]),
                    "on_header_value": lambda data, start, end: self._headers[-1][1].extend(data[start:end]),
                    "on_part_data": lambda data, start, end: self._data.extend(data[start:end]),
                    "on_end": self._end,
                },
            )
            parser.write(body)
        if not self._ended:
            raise InvalidRequest("The multipart form is malformed or cut short. Send it again.")
        headers = {bytes(name).lower(): bytes(value) for name, value in self._headers}
        disposition = parse_options_header(headers.get(b"content-disposition"))[1]
        if disposition.get(b"name") != FIELD.encode():
            raise _one_field()
        return Upload(bytes(self._data), _stem(disposition.get(b"filename", b"")))

    def _begin_part(self) -> None:
        if self._begun:
            raise _one_field()
        self._begun = True

    def _begin_header(self) -> None:
        if len(self._headers) >= _MAX_HEADERS:
            raise InvalidRequest(f"has more than {_MAX_HEADERS} headers", field=FIELD)
        self._headers.append((bytearray(), bytearray()))

    def _end(self) -> None:
        self._ended = True


def _stem(file_name: bytes) -> str | None:
    try:
        return clean_line(PureWindowsPath(file_name.decode()).stem)[:MAX_LINE]
    except ValueError:
        return None
