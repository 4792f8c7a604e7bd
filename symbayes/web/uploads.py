"""Photos and PDFs of students' working. What a file is comes from its content; its name is never used."""

import os
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.db.models import Sum
from django.http import FileResponse
from PIL import Image

from symbayes.errors import InputError
from symbayes.files import write
from symbayes.web.limits import MAX_FILE, MAX_FILES, MAX_STORED
from symbayes.web.models import Person, Upload
from symbayes.web.startup import site
from symbayes.wording import Phrase, brief, phrase

PDF = "application/pdf"
_IMAGES = {"JPEG": "image/jpeg", "MPO": "image/jpeg", "PNG": "image/png", "WEBP": "image/webp"}
_MEGABYTE = 2**20


class Unfit(InputError):
    """An upload that the site does not take. The student is told why."""


def joined(person: Person, kept: Sequence[str], files: Sequence[UploadedFile]) -> list[str]:
    """Return the keys of a part's files, with those of new ones. The same file sent twice has the same key."""
    keys = list(dict.fromkeys([*kept, *_store(person, files)])) if len(files) <= MAX_FILES else []
    if not 0 < len(keys) <= MAX_FILES:
        raise Unfit(phrase("web.too-many-files", limit=MAX_FILES))
    return keys


def _store(person: Person, files: Sequence[UploadedFile]) -> list[str]:
    kinds = [_content_type(file) for file in files]
    stored = Upload.objects.filter(person=person).aggregate(size=Sum("size"))["size"] or 0
    if stored + sum(file.size or 0 for file in files) > MAX_STORED:
        raise Unfit(phrase("web.no-room", limit=MAX_STORED // _MEGABYTE))
    keys = []
    for file, kind in zip(files, kinds, strict=True):
        file.seek(0)
        content = file.read()
        key = sha256(f"{site.cookie}/{person.pk}/".encode() + content).hexdigest()[:32]
        write(path := site.layout.uploads / key, content)
        with path.open("ab") as written:
            os.fsync(written.fileno())
        Upload.objects.get_or_create(key=key, defaults={"person": person, "size": len(content), "content_type": kind})
        keys.append(key + (".pdf" if kind == PDF else ""))
    return keys


def _content_type(file: UploadedFile) -> str:
    name = brief(file.name or "")
    if (file.size or 0) > MAX_FILE:
        raise Unfit(phrase("web.file-too-large", name=name, limit=MAX_FILE // _MEGABYTE))
    if file.read(5) == b"%PDF-":
        return PDF
    try:
        with Image.open(file, formats=["JPEG", "PNG", "WEBP"]) as image:
            return _IMAGES[str(image.format)]
    except (OSError, ValueError, Image.DecompressionBombError):
        raise Unfit(phrase("web.not-photo-or-pdf", name=name)) from None


def response(upload: Upload) -> FileResponse:
    """Send an upload. A PDF is only ever a download, and nothing that is uploaded may load or run anything."""
    file, pdf = (site.layout.uploads / upload.key).open("rb"), upload.content_type == PDF
    name = f"{upload.key[:8]}.{upload.content_type.partition('/')[2]}"
    sent = FileResponse(file, as_attachment=pdf, filename=name, content_type=upload.content_type)
    sent["Content-Security-Policy"] = "default-src 'none'; sandbox"
    return sent


def as_uploaded(said: Phrase, path: Path) -> Phrase:
    """Call a table by its own name wherever a message has the path of the server's copy."""
    args = {
        key: as_uploaded(value, path) if isinstance(value, Phrase) else value.replace(str(path), path.name)
        for key, value in said.args.items()
    }
    return Phrase(said.code, args)
