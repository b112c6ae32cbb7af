"""Settings, and the first run. Their forms derive from the settings models."""

from fastapi import APIRouter

from netroas.web.pages.settings import (
    alerts,
    entries,
    project,
    rates,
    rules,
    sources,
    webhooks,
    welcome,
)

router = APIRouter()
# The routes of entries fit any section, so they come last.
for module in (project, sources, webhooks, rates, rules, alerts, welcome, entries):
    router.include_router(module.router)
