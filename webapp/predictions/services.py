from collections.abc import Sequence

from django.core.files import File
from django.db import transaction

from webapp.accounts import quotas
from webapp.errors import Refusal
from webapp.jobs import queue
from webapp.predictions.models import Prediction
from webapp.searches.models import Search
from webapp.uploads import new_folder, store_upload


def request(search: Search, files: Sequence[File]) -> Prediction:
    """Without files, for the examples of the search's own data that have no label."""
    search.require_model()
    if not files and not search.dataset.report.get("unlabelled"):
        raise Refusal("Every example of the data set has a label. Choose a file to predict for.")
    quotas.require_room(search.dataset.owner, files)
    with new_folder(prediction := Prediction(search=search)):
        prediction.name = store_upload(prediction, files) if files else ""
        with transaction.atomic():
            prediction.save()
            owner = search.dataset.owner_id
            queue.enqueue("predict", prediction.pk, prediction.scope, owner, urgent=True)
    return prediction


@transaction.atomic
def delete(prediction: Prediction) -> None:
    queue.cancel(prediction.locked().scope)
    prediction.delete()
