"""What each topic of insight rests on, asks of a training process, and makes of the answer."""

from typing import Any

from webapp.searches.models import Insight, Search
from webapp.searches.sentences import sentences

Content = dict[str, Any]
LEAST_RESULTS = 5


class Topic:
    first_seconds: float = 3
    """About what it takes, until it has been timed."""

    def __init__(self, search: Search, insight: Insight) -> None:
        self.search, self.insight = search, insight

    def basis(self) -> int:
        """It grows whenever there is more to know."""
        count = self.search.ranked.count()
        return count if count >= self.least_results() else 0

    def least_results(self) -> int:
        return LEAST_RESULTS

    def arguments(self) -> dict[str, Any]:
        search = self.search
        rows = search.ranked.order_by("number").values_list("number", "design", "warmup_score")
        results = {number: (design, search.merit(score)) for number, design, score in rows}
        return {"space": search.space_document, "results": results}

    def completed(self, content: Content) -> Content:
        return content


class Effects(Topic):
    first_seconds = 0.2

    def least_results(self) -> int:
        return LEAST_RESULTS if self.search.is_open else 1

    def completed(self, content: Content) -> Content:
        return content | {"sentences": sentences(content, self.search.dataset.report["metric"])}


class Embeddings(Topic):
    def completed(self, content: Content) -> Content:
        return {"points": [_as_score(self.search, point) for point in content["points"]]}


class Explanation(Topic):
    def arguments(self) -> dict[str, Any]:
        design = self.search.trials.get(number=self.insight.trial).design
        return super().arguments() | {"design": design}

    def completed(self, content: Content) -> Content:
        return _as_score(self.search, content)


class Latency(Topic):
    """A job times only a few designs."""

    first_seconds = 1.5

    def least_results(self) -> int:
        return 1

    def arguments(self) -> dict[str, Any]:
        rows = self.search.ranked.values_list("number", "design")
        untimed = {n: design for n, design in rows if str(n) not in self.insight.content}
        return {"data": self.search.dataset.data, "designs": untimed}

    def completed(self, content: Content) -> Content:
        self.insight.coming_basis = len(timed := content | self.insight.content)
        return timed


class Diagnosis(Topic):
    def basis(self) -> int:
        return self.search.tests

    def arguments(self) -> dict[str, Any]:
        return {"data": self.search.dataset.data, "model": self.search.stored(self.search.model)}


TOPICS = {
    kind.__name__.lower(): kind for kind in (Effects, Embeddings, Explanation, Latency, Diagnosis)
}


def _as_score(search: Search, content: Content) -> Content:
    return content | {"predicted": search.predicted(content["predicted"])}
