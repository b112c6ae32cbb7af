from netroas.web.pages import (
    campaigns,
    changes,
    customers,
    importing,
    overview,
    settings,
    signing_in,
    sources,
    traffic,
)

ROUTERS = [
    module.router
    for module in (
        overview,
        campaigns,
        customers,
        traffic,
        changes,
        sources,
        importing,
        settings,
        signing_in,
    )
]
