from asyncio import to_thread
from collections.abc import AsyncIterator
from mimetypes import guess_type

from django.core.files.storage import default_storage
from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from webapp.storage import Stored, reaching

CHUNK_BYTES = 2**20


@reaching()
def download(file: Stored, name: str, content_type: str) -> StreamingHttpResponse:
    """Under ASGI, Django's FileResponse would hold the whole file in memory."""

    async def chunks() -> AsyncIterator[bytes]:
        with await to_thread(default_storage.open, file.name) as stream:
            while chunk := await to_thread(stream.read, CHUNK_BYTES):
                yield chunk

    headers = {
        "Content-Length": default_storage.size(file.name),
        "Content-Disposition": content_disposition_header(True, name),
    }
    return StreamingHttpResponse(chunks(), content_type=content_type, headers=headers)


def text_download(text: str, name: str) -> HttpResponse:
    kind = f"{guess_type(name)[0] or 'text/plain'}; charset=utf-8"
    disposition = content_disposition_header(True, name)
    return HttpResponse(text, kind, headers={"Content-Disposition": disposition})
