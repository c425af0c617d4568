"""What pages and API share."""

from django.shortcuts import get_object_or_404

from webapp.accounts.requests import SignedIn
from webapp.searches.models import Search, Trial


def own_search(request: SignedIn, pk: int) -> Search:
    return get_object_or_404(Search.objects.owned_by(request.user), pk=pk)


def own_trial(request: SignedIn, pk: int, number: int) -> Trial:
    return get_object_or_404(own_search(request, pk).trials, number=number)
