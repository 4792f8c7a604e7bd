"""Django's settings. Those that depend on the course are set by ``startup``."""

from symbayes.web.limits import MAX_FILES, MAX_UPLOAD

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "symbayes.web",
    "symbayes.web.lti",
]
MIDDLEWARE = [
    "symbayes.web.lti.framing.Framing",
    "symbayes.web.middleware.Gate",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
]
ROOT_URLCONF = "symbayes.web.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "APP_DIRS": True,
        "OPTIONS": {"environment": "symbayes.web.rendering.environment", "trim_blocks": True, "lstrip_blocks": True},
    }
]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_TZ = True
TIME_ZONE = None  # Django would otherwise change the process's zone, which assignments fall back on
LANGUAGES = [("en", "English"), ("zh-hans", "中文")]

ALLOWED_HOSTS = ["*"]  # links are made with --url, and nothing is mailed
AUTH_USER_MODEL = "web.Person"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher", "symbayes.web.hashers.SecretHasher"]
PASSWORD_RESET_TIMEOUT = 7 * 86400  # the life of an invitation
SESSION_ENGINE = "symbayes.web.queries"
SESSION_COOKIE_AGE = 180 * 86400
SESSION_EXPIRE_AT_BROWSER_CLOSE = True
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "symbayes.web.middleware.stale_form"
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_UPLOAD
DATA_UPLOAD_MAX_NUMBER_FILES = 26 * MAX_FILES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000

# Only faults are logged, and with no query, since a link's key is in one.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"terminal": {"class": "logging.StreamHandler"}},
    "filters": {"faults": {"()": "django.utils.log.CallbackFilter", "callback": lambda record: bool(record.exc_info)}},
    "loggers": {
        "django": {"handlers": ["terminal"], "level": "ERROR", "propagate": False},
        "django.request": {"filters": ["faults"]},
        "waitress": {"level": "ERROR"},
    },
}
