from asyncio import to_thread
from collections.abc import AsyncIterator
from mimetypes import guess_type
from pathlib import Path

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

CHUNK_BYTES = 2**20


def download(path: Path, name: str, content_type: str) -> StreamingHttpResponse:
    """Under ASGI, Django's FileResponse would hold the whole file in memory."""

    async def chunks() -> AsyncIterator[bytes]:
        with path.open("rb") as stream:
            while chunk := await to_thread(stream.read, CHUNK_BYTES):
                yield chunk

    headers = {
        "Content-Length": path.stat().st_size,
        "Content-Disposition": content_disposition_header(True, name),
    }
    return StreamingHttpResponse(chunks(), content_type=content_type, headers=headers)


def text_download(text: str, name: str) -> HttpResponse:
    kind = f"{guess_type(name)[0] or 'text/plain'}; charset=utf-8"
    disposition = content_disposition_header(True, name)
    return HttpResponse(text, kind, headers={"Content-Disposition": disposition})
