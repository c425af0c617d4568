import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from tests.webapp.test_findings import finished
from webapp.accounts import forms
from webapp.accounts.models import Account, SignInAttempt
from webapp.accounts.services import user_named
from webapp.searches.models import Insight

PASSWORD = "a long and odd phrase"


@pytest.fixture
def admin(db):
    browser = Client()
    browser.force_login(user_named("admin"))
    return browser


@pytest.fixture(autouse=True)
def quick_hashes(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


def sign_in(name, password):
    return Client().post("/sign-in/", {"username": name, "password": password}).status_code


def test_an_invitation_sets_a_password_once(admin):
    link = re.search(r'id="invitation">(.*?)<', admin.post("/people/", {"name": "guest"}).text)[1]
    guest = Client()
    guest.post(guest.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert guest.get("/").status_code == 200
    assert guest.get("/people/").status_code == 404
    assert sign_in("guest", PASSWORD) == 302
    assert "no longer works" in Client().get(link, follow=True).text
    assert "already" in admin.post("/people/", {"name": " Guest"}).text


def test_a_barred_user_loses_session_token_and_shared_links(admin, client, dataset):
    link = client.post(f"/api/searches/{finished(dataset, 2).pk}/share").json()["url"]
    admin.post(f"/people/{dataset.owner_id}/", {"save": ""})
    answers = client.get("/"), client.get("/api/datasets"), Client().get(link)
    assert [answer.status_code for answer in answers] == [302, 401, 404]


def test_an_admin_cannot_shut_themselves_out(admin):
    admin.post(f"/people/{user_named('admin').pk}/", {"save": ""})
    assert admin.get("/people/").status_code == 200


def test_guessing_is_throttled_for_that_name_and_for_a_while(user):
    for each in (user, user_named("other")):
        each.set_password(PASSWORD)
        each.save()
    assert {sign_in("owner", "guess") for _ in range(forms.FOR_A_NAME)} == {200}
    assert (sign_in("owner", PASSWORD), sign_in("other", PASSWORD)) == (429, 302)
    SignInAttempt.objects.update(made="2000-01-01T00:00Z")
    assert sign_in("owner", PASSWORD) == 302
    assert [sign_in(f"n{n}", "guess") for n in range(forms.FROM_AN_ADDRESS + 1)][-2:] == [200, 429]


def test_a_storage_quota_refuses_new_work_until_something_is_deleted(client, dataset):
    def upload():
        return client.post("/api/datasets", {"file": SimpleUploadedFile("a.csv", bytes(1000))})

    Account.objects.update(gigabytes=(dataset.size + 1500) / 1e9)
    first = upload().json()["id"]
    assert "storage quota" in upload().json()["detail"]
    client.delete(f"/api/datasets/{first}")
    assert upload().status_code == 200
    Account.objects.update(gigabytes=0)
    assert (
        client.post("/api/searches", {"dataset": dataset.pk}, "application/json").status_code == 409
    )
    assert "storage quota" in client.post("/demo/", follow=True).text


def test_a_shared_link_only_shows_and_can_be_withdrawn(client, dataset):
    search, stranger = finished(dataset, 2), Client()
    link = client.post(share := f"/api/searches/{search.pk}/share").json()["url"]
    content = {"roc": [], "mistakes": [{"id": "private"}]}
    Insight.objects.create(search=search, topic="diagnosis", basis=1, content=content)
    paths = [link + each for each in ("", "live/", "snapshot", "trials/0", "insight/diagnosis")]
    for path in paths:
        text = stranger.get(path).content.decode()
        assert text
        assert not any(word in text for word in ("private", "data-call", "/api/searches"))
        assert stranger.post(path).status_code == 405
    assert stranger.get(f"{link}insight/explanation").status_code == 404
    client.delete(share)
    assert {stranger.get(path).status_code for path in paths} == {404}


def test_a_space_cannot_run_code(client, tmp_path):
    text = f"!!python/object/apply:os.mkdir ['{tmp_path}/ran']"
    body = {"name": "x", "kind": "node", "space": text}
    assert "not valid YAML" in client.post("/api/spaces", body, "application/json").json()["detail"]
    assert not (tmp_path / "ran").exists()
