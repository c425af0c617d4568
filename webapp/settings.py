import os
import warnings
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

from webapp import environment
from webapp.home import prepare_home, secret_key

HOME = prepare_home()
STATE = HOME / "state"
CACHE, SCRATCH = HOME / "cache", HOME / "scratch"
BENCHMARKS = HOME / "benchmarks"

SECRET_KEY = os.environ.get("FALCON_SECRET_KEY") or secret_key(STATE)
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += os.environ.get("FALCON_ALLOWED_HOSTS", "").replace(",", " ").split()

URL = environment.address("FALCON_URL", "https", "http").rstrip("/")
"""Where people reach the server. With https, a proxy in front of it ends TLS."""
if URL:
    ALLOWED_HOSTS.append(urlsplit(URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [URL]
if URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST, SECURE_REDIRECT_EXEMPT = urlsplit(URL).netloc, ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.humanize",
    "django.contrib.staticfiles",
    "django_htmx",
    "ninja",  # serves the API's documentation page from here, not from a CDN
    "webapp",
    "webapp.accounts",
    "webapp.jobs",
    "webapp.datasets",
    "webapp.searches",
    "webapp.predictions",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "webapp.middleware.Refusals",
]
ROOT_URLCONF = "webapp.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [Path(__file__).parents[1] / "templates"],  # a wheel has them inside the package
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["webapp.filters", "django.contrib.humanize.templatetags.humanize"],
        },
    }
]

DATABASES = {
    "default": environment.database(
        environment.address("DATABASE_URL", "postgres", "postgresql"), STATE
    )
}
REDIS_URL = environment.address("REDIS_URL", "redis", "rediss")
CHANNEL_LAYERS = {
    "wakeups": {  # as the default, it would cost every consumer a channel of its own
        "BACKEND": "channels_redis.core.RedisChannelLayer",
        # By redis-py's own timeout, an idle connection would drop every five seconds.
        "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_timeout": 30}], "group_expiry": 60},
    }
}
SHARED_STORAGE = os.environ.get("FALCON_STORAGE", "")
STORAGES = {
    "default": environment.storage(SHARED_STORAGE, HOME),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
CACHE_BYTES = 10**9 * environment.number("FALCON_CACHE_GB", 50)
QUOTA_GB = environment.number("FALCON_QUOTA_GB")
QUOTA_TRIALS = max(1, environment.number("FALCON_QUOTA_TRIALS"))
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"

AUTHENTICATION_BACKENDS = [
    "django.contrib.auth.backends.ModelBackend",
    "sesame.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
SESAME_MAX_AGE = 3600
PASSWORD_RESET_TIMEOUT = 7 * 24 * 3600  # of an invitation
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
# Browsers share cookies between all ports of localhost.
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "falcon_session", "falcon_csrf"

MAX_UPLOAD_BYTES = 20 * 2**30
DATA_UPLOAD_MAX_NUMBER_FILES = 500  # each is held open; more go in an archive
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # a tick for each column
FILE_UPLOAD_TEMP_DIR = HOME / "tmp"

STATIC_URL = "/static/"
STATICFILES_DIRS = [("plotly", str(files("plotly") / "package_data"))]
WHITENOISE_USE_FINDERS = True
# WhiteNoise reads each file whole under ASGI, which suits files of this size.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")

LEASE_SECONDS = 15
"""A job whose worker is silent for this long goes to another."""

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "psycopg.pool": {"level": "ERROR"}},
}
