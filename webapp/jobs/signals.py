"""What a worker's reconciler tells the apps above it."""

from django.dispatch import Signal

worker_joined = Signal()
tidying = Signal()
