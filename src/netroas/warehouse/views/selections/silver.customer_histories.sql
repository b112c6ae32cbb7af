-- Those payments, beside the customer's first purchase ever. It is that purchase which the period
-- and the filters must select, or else first_day is null.
select
    scatter, person, customer, source, day, is_purchase, net_revenue, has_stale_rate,
    first_value(case when is_purchase and is_selected then day end) over history as first_day,
    first_value(tracking_key) over history as first_tracking_key,
    first_value(day) over history as first_day_ever,
    -- For a purchase, the day of the one before. Null for the first purchase alone.
    lag(day) over history as previous_day
from silver.customer_payments(from_day, to_day, filters)
window history as (
    partition by scatter, person
    order by is_purchase desc, sold_at asc, order_id asc, tracking_key asc nulls last
    rows unbounded preceding
)
