from django.contrib.auth.views import LogoutView
from django.urls import path

from webapp import views
from webapp.accounts import people_views
from webapp.accounts import views as accounts
from webapp.api import api
from webapp.datasets import views as datasets
from webapp.predictions import views as predictions
from webapp.searches import launch_views, sharing
from webapp.searches import views as searches

urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", views.health),
    path("api/", api.urls),
    path("sign-in/", accounts.PasswordSignIn.as_view(), name="sign-in"),
    path("sign-in/link/", accounts.LinkSignIn.as_view(), name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("invitation/<uidb64>/<token>/", accounts.Invitation.as_view(), name="invitation"),
    path("people/", people_views.people, name="people"),
    path("people/<int:pk>/", people_views.person, name="person"),
    path("account/", accounts.account, name="account"),
    path("account/tokens/", accounts.create_token, name="create-token"),
    path("account/tokens/<int:pk>/revoke/", accounts.revoke_token, name="revoke-token"),
    path("datasets/new/", datasets.upload, name="upload"),
    path("datasets/benchmark/", datasets.benchmark, name="benchmark"),
    path("datasets/<int:pk>/", datasets.detail, name="dataset"),
    path("datasets/<int:pk>/status/", datasets.status, name="dataset-status"),
    path("datasets/<int:pk>/delete/", datasets.delete, name="delete-dataset"),
    path("datasets/<int:pk>/search/", launch_views.launch, name="launch"),
    path("datasets/<int:pk>/search/like/<int:like>/", launch_views.launch, name="launch"),
    path("datasets/<int:pk>/search/space/", launch_views.space_editor, name="space-editor"),
    path("datasets/<int:pk>/search/size/", launch_views.space_size, name="space-size"),
    path("demo/", searches.demo, name="demo"),
    path("searches/compare/", searches.compare, name="compare"),
    path("searches/<int:pk>/", searches.detail, name="search"),
    path("searches/<int:pk>/live/", searches.live, name="search-live"),
    path("shared/<slug:secret>/", sharing.page, name="shared"),
    path("shared/<slug:secret>/live/", sharing.live),
    path("shared/<slug:secret>/snapshot", sharing.snapshot),
    path("shared/<slug:secret>/trials/<int:number>", sharing.trial),
    path("shared/<slug:secret>/insight/<topic>", sharing.insight),
    path("searches/<int:pk>/predictions/", predictions.create, name="predict"),
    path("predictions/<int:pk>/", predictions.detail, name="prediction"),
    path("predictions/<int:pk>/status/", predictions.status, name="prediction-status"),
    path("predictions/<int:pk>/delete/", predictions.delete, name="delete-prediction"),
    path("predictions/<int:pk>/predictions.csv", predictions.table, name="prediction-table"),
]
