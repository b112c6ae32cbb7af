-- How each customer stood from each day on which they paid, until the next such day.
-- Purchases on one day are one, and money counts as a repeat's from the second such day on.
with days as (
    select
        first_ref,
        day - date '0001-01-01' + 1 as day,
        min(first_day) - date '0001-01-01' + 1 as first_day,
        bool_or(is_purchase and day > first_day) as is_repeat,
        sum(net_revenue) as net_revenue,
        bool_or(net_revenue is null) as lacks_rate,
        bool_or(has_stale_rate) as has_stale_rate
    from silver.customer_histories($ever, $forever, '{}')
    group by first_ref, day
),

counted as (
    select *, count(*) filter (where is_repeat) over so_far as repeats
    from days
    window so_far as (partition by first_ref order by day rows unbounded preceding)
),

summed as (
    select
        first_ref, first_day, day, repeats,
        lead(day, 1, 2147483647) over so_far as next_day,
        max(case when is_repeat then day - first_day else 0 end) over so_far as last_purchase_age,
        sum(case when repeats > 0 then coalesce(net_revenue, 0) else 0 end) over so_far as revenue,
        bool_or(repeats > 0 and lacks_rate) over so_far as lacks_rate,
        bool_or(has_stale_rate) over so_far as has_stale_rate
    from counted
    window so_far as (partition by first_ref order by day rows unbounded preceding)
)

select
    first_ref, first_day, day, next_day, repeats, last_purchase_age,
    cast(floor(revenue) as bigint) as whole_revenue,
    cast((revenue - floor(revenue)) * 10000000000000000 as bigint) as revenue_fraction,
    lacks_rate, has_stale_rate
from summed
where day >= first_day
order by first_ref, day;
