from collections.abc import Sequence

from django.core.files import File
from django.db import transaction

from webapp.errors import Refusal
from webapp.jobs import queue
from webapp.predictions.models import Prediction
from webapp.searches.models import Search
from webapp.uploads import store_upload


def request(search: Search, files: Sequence[File]) -> Prediction:
    """Without files, for the examples of the search's own data that have no label."""
    search.require_model()
    if not files and not search.dataset.report.get("unlabelled"):
        raise Refusal("Every example of the data set has a label. Choose a file to predict for.")
    prediction = Prediction(search=search)
    prediction.folder.mkdir()
    prediction.name = store_upload(prediction, files) if files else ""
    with transaction.atomic():
        prediction.save()
        queue.enqueue("predict", prediction.pk, prediction.scope, urgent=True)
    return prediction


@transaction.atomic
def delete(prediction: Prediction) -> None:
    queue.cancel(prediction.scope)
    prediction.delete()
