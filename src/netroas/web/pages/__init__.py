from netroas.web.pages import (
    activity,
    campaigns,
    changes,
    customers,
    finance,
    importing,
    overview,
    people,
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
        activity,
        settings,
        people,
        signing_in,
    )
]
ROUTERS.append(activity.people_router)
