"""Reads the members of a zip file in memory, within limits on their number and unpacked size."""

import io
import struct
import zipfile
import zlib
from collections.abc import Collection, Iterator
from xml.etree.ElementTree import Element

from app.content.importers import xml_stream
from app.content.importers.limits import (
    MAX_ARCHIVE_MEMBERS,
    MAX_UNPACKED_BYTES,
    MEGABYTE,
    Quota,
    too_many,
)
from app.content.importers.result import FileTooLarge, UnusableFile
from app.engine.messages import Message

WORKBOOK = "xl/workbook.xml"
DAMAGED = Message(
    "The workbook, Word or zip file is damaged or incomplete; save or download it again.", reason="zip_damaged"
)
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, NotImplementedError, OverflowError)
_DIRECTORY_ENTRY = b"PK\x01\x02"
_ENCRYPTED = 1
_MAX_RATIO = 300


class Archive:
    """An open zip file. Opening one refuses a zip bomb before anything is unpacked."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        # Counted first, because `zipfile` builds an object for each entry as it opens.
        if data.count(_DIRECTORY_ENTRY) > MAX_ARCHIVE_MEMBERS:
            raise too_many(MAX_ARCHIVE_MEMBERS, Message("files", reason="counted_files"))
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _DAMAGE:
            raise UnusableFile(DAMAGED) from None
        # `zipfile` stops at a member's declared size, so an understated one gains nothing.
        unpacked = sum(member.file_size for member in self._zip.infolist())
        limit = min(MAX_UNPACKED_BYTES, max(8 * MEGABYTE, len(data) * _MAX_RATIO))
        if unpacked > limit:
            raise FileTooLarge(
                Message(
                    "The file unpacks to {megabytes:,} MB, and the limit for one of its size is {limit:,} MB; copy its "
                    "content into a new file, or split it.",
                    reason="unpacks_too_large",
                    megabytes=unpacked // MEGABYTE,
                    limit=limit // MEGABYTE,
                )
            )
        self.members = {member.filename.replace("\\", "/").lower(): member for member in self._zip.infolist()}
        self._read: dict[str, bytes] = {}
        self.element_quota = xml_stream.element_quota()
        self._unpacked = Quota(2 * MAX_UNPACKED_BYTES, Message("bytes once unpacked", reason="counted_unpacked_bytes"))

    def chunks(self, name: str) -> Iterator[bytes]:
        member = self.members.get(name.lower())
        if member is None:
            raise UnusableFile(DAMAGED)
        if member.flag_bits & _ENCRYPTED:
            raise UnusableFile(Message("The zip file has a password; save it without one.", reason="zip_has_password"))
        # The other methods unpack a whole block at once, however large.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnusableFile(
                Message(
                    "The zip file uses an unusual compression method; pack it as an ordinary zip.",
                    reason="zip_compression_unknown",
                )
            )
        try:
            with self._zip.open(member) as stream:
                while chunk := stream.read(xml_stream.CHUNK):
                    self._unpacked.spend(len(chunk))
                    yield chunk
        except _DAMAGE:
            raise UnusableFile(DAMAGED) from None

    def read(self, name: str) -> bytes:
        """Unpack a member once, however often it is asked for."""
        if name not in self._read:
            self._read[name] = b"".join(self.chunks(name))
        return self._read[name]

    def elements(self, name: str, wanted: Collection[str]) -> Iterator[tuple[int, Element]]:
        return xml_stream.elements(self.chunks(name), wanted, self.element_quota)
