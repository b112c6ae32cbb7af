-- A row per payment, as it was known at the commit that the session looks at, in its own currency.
select
    *,
    cast(gross_revenue - refunds - chargebacks as numeric(18, 6)) as net_revenue,
    leads_order and kind in ('main', 'renewal') as counts_as_order
from silver.sales
where known_from <= control.as_of() and control.as_of() < known_until
