from netroas.web.pages import (
    campaigns,
    changes,
    customers,
    finance,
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
        finance,
        customers,
        traffic,
        changes,
        sources,
        importing,
        settings,
        signing_in,
    )
]
