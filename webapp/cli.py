"""The entry point of `falcon-automl` and manage.py."""

import os
import sys


def main() -> None:
    # Training processes import this module too, and have no use for Django.
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    execute_from_command_line(sys.argv)
