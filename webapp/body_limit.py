"""Django stores a whole request body before any view sees it, so its size is capped outside."""

import json
import re
from typing import Any

from django.conf import settings

UPLOAD_PATHS = re.compile(r"(/api)?/(datasets|searches/\d+/predictions)")


class BodyLimit:
    def __init__(self, application: Any) -> None:
        self.application = application

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        uploads = UPLOAD_PATHS.match(scope["path"])
        limit = settings.MAX_UPLOAD_BYTES if uploads else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if int(dict(scope["headers"]).get(b"content-length", 0)) > limit:
            return await _refuse(send, limit)
        received = 0

        async def counted() -> Any:  # a chunked body declares no length
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
            await _refuse(send, limit)
            return {"type": "http.disconnect"}

        return await self.application(scope, counted, send)


async def _refuse(send: Any, limit: int) -> None:
    body = json.dumps({"detail": f"The request is above the limit of {limit / 2**20:,g} MiB."})
    headers = [(b"content-type", b"application/json"), (b"connection", b"close")]
    await send({"type": "http.response.start", "status": 413, "headers": headers})
    await send({"type": "http.response.body", "body": body.encode()})
