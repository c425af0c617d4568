import json
import re
from itertools import product

import pytest
from django.core.management import call_command
from django.test import Client

from webapp import urls
from webapp.accounts.models import Token
from webapp.accounts.services import create_token, sign_in_link, user_named
from webapp.api import api
from webapp.predictions.models import Prediction
from webapp.searches import services

PAGES = [f"/{route.pattern}" for route in urls.urlpatterns if "<int:pk>" in str(route.pattern)]
BODIES = {
    "/api/searches/{pk}": {"name": "mine"},
    "/api/searches/{pk}/extend": {"trials": 1},
    "/api/searches/{pk}/designs": {"design": {}},
}


def test_nobody_else_reaches_a_persons_things(client, dataset):
    search, stranger, other = services.launch(dataset, services.Plan()), Client(), Client()
    other.force_login(user_named("other"))
    ids = {"datasets": dataset.pk, "searches": search.pk, "tokens": Token.objects.get().pk}
    other.defaults["HTTP_AUTHORIZATION"] = f"Bearer {create_token(user_named('other'))}"
    ids["predictions"] = Prediction.objects.create(search=search).pk
    ids["people"] = dataset.owner_id
    ids["spaces"] = dataset.owner.spaces.create(name="own", kind="node").pk
    calls = [path for path in api.get_openapi_schema()["paths"] if "{pk}" in path]
    assert len(PAGES) > 10
    assert len(calls) > 4
    for route in PAGES + calls:
        path = re.sub(r"(\w+)/(<int:pk>|{pk})", lambda m: f"{m[1]}/{ids[m[1]]}", route)
        path = path.replace("{number}", "0").replace("{topic}", "effects")
        path = path.replace("<int:like>", str(search.pk))
        for method in ("GET", "POST", "PATCH", "DELETE"):
            request = method, path, json.dumps(BODIES.get(route, {})), "application/json"
            assert other.generic(*request).status_code in (404, 405), request
            refused = stranger.generic(*request)
            assert refused.status_code in (401, 405) or refused.url.startswith("/sign-in/"), request
    assert (
        other.post("/api/searches", {"dataset": dataset.pk}, "application/json").status_code == 404
    )
    assert other.get("/api/searches").json() == other.get("/api/datasets").json() == {"items": []}
    assert other.get(f"/api/searches/comparison?ids={search.pk}").status_code == 404
    assert other.get(f"/searches/compare/?ids={search.pk}").status_code == 404
    assert other.get("/api/spaces").json() == {"items": []}
    assert ".npz" not in other.get("/").text
    assert client.get(f"/api/searches/{search.pk}").json()["status"] == "queued"


def test_a_stranger_reaches_only_what_is_meant_for_anybody(db):
    routes = [f"/{route.pattern}" for route in urls.urlpatterns] + list(
        api.get_openapi_schema()["paths"]
    )
    reached = set()
    for route, method in product(routes, ("GET", "POST", "PATCH", "DELETE")):
        path = re.sub("<.*?>|{.*?}", "1", route)
        answer = Client().generic(method, path, "{}", "application/json")
        if answer.status_code < 400 and not answer.get("Location", "").startswith("/sign-in/"):
            reached.add(path)
    assert reached == {"/healthz", "/sign-in/", "/invitation/1/1/"}


def test_a_page_may_call_the_api_but_another_site_may_not(dataset):
    browser, search = Client(enforce_csrf_checks=True), services.launch(dataset, services.Plan())
    browser.force_login(dataset.owner)
    token = re.search(r'data-csrf="(\w+)"', browser.get("/").text)[1]
    pause = f"/api/searches/{search.pk}/pause"
    assert browser.post(pause).status_code == 403
    assert browser.post(pause, headers={"X-CSRFToken": token}).json()["status"] == "paused"


def test_a_link_signs_in_and_a_password_can_then_be_set(user):
    browser, password = Client(), "a long and odd phrase"
    assert "has expired" in browser.get(sign_in_link(user, "") + "x", follow=True).text
    assert browser.get(sign_in_link(user, "")).url == "/"
    browser.post("/account/", {"new_password1": password, "new_password2": password})
    assert "Old password" in browser.get("/account/").text
    assert Client().post("/sign-in/", {"username": "owner", "password": password}).url == "/"


def test_a_token_is_stored_hashed_and_can_be_revoked(client):
    secret = client.defaults["HTTP_AUTHORIZATION"].split()[1]
    assert secret not in str(Token.objects.values().get())
    assert client.get("/api/datasets").status_code == 200
    client.post(f"/account/tokens/{Token.objects.get().pk}/revoke/")
    assert client.get("/api/datasets").status_code == 401


def test_names_stay_text(client, dataset):
    search = services.launch(dataset, services.Plan())
    for path in ("/", dataset.get_absolute_url(), search.get_absolute_url()):
        assert "&lt;b&gt;nodes" in (page := client.get(path).text)
        assert "<b>" not in page


@pytest.mark.django_db
def test_the_migrations_are_up_to_date():
    call_command("makemigrations", "--check", "--dry-run")
