"""What pages and API share."""

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404

from webapp.accounts.requests import SignedIn
from webapp.downloads import download
from webapp.searches.models import Search


def own_search(request: SignedIn, pk: int) -> Search:
    return get_object_or_404(Search.objects.owned_by(request.user), pk=pk)


def model_download(search: Search, single: bool = False) -> StreamingHttpResponse:
    search.require_model()
    path = search.folder / search.single if single and search.single else search.model_path
    return download(path, "single.zip" if single else "model.zip", "application/zip")
