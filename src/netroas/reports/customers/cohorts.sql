-- A row per cohort and period, which are months or weeks as `by` says.
with dated as (
    select
        date_trunc(cast($by as text), cast(first_day as timestamp)) as cohort,
        -- An upsell can be older than the first purchase, if its own main order was refunded.
        date_trunc(cast($by as text), cast(greatest(day, first_day) as timestamp)) as period,
        previous_day,
        is_purchase,
        net_revenue,
        has_stale_rate
    from silver.customer_histories($first_day, $last_day, $filters)
)

select
    cast(cohort as date) as cohort,
    cast(period as date) as period,
    count(*) filter (where is_purchase and (previous_day >= period) is not true) as active,
    coalesce(sum(net_revenue), 0) as net_revenue,
    bool_or(net_revenue is null) as lacks_rate,
    bool_or(has_stale_rate) as has_stale_rate
from dated
group by 1, 2
order by 1, 2;
