-- A row per customer with all that the models need, as it stood on `cut`, and what came after.
-- Purchases on one day are one, and money counts as a repeat's from the second such day on.
with marked as (
    select
        *,
        is_purchase and day > previous_day as is_repeat,
        day >= min(day) filter (where is_purchase and day > first_day_ever)
            over (partition by scatter, person) as is_repeat_money,
        day > cast($cut as date) as is_later
    from silver.customer_histories($first_day, $last_day, $filters)
    where first_day_ever <= cast($cut as date)
)

select
    case when cast($by as text) = 'customer' then customer else '' end as name,
    coalesce(source, '') as named_by,
    -- Of those who are selected, as yyyymm.
    coalesce(cast(extract(year from first_day) * 100 + extract(month from first_day) as integer), 0)
        as cohort,
    count(*) filter (where is_repeat and not is_later) as repeats,
    max(day) filter (where is_purchase and not is_later) - first_day_ever as last_purchase_age,
    cast($cut as date) - first_day_ever as age,
    -- Through text, so that both engines give the nearest float.
    cast(cast(
        coalesce(sum(net_revenue) filter (where is_repeat_money and not is_later), 0) as text
    ) as double precision) as repeat_revenue,
    count(*) filter (where is_repeat and is_later) as later_purchases,
    coalesce(cast(sum(net_revenue) filter (where is_repeat_money and is_later) as text), '0')
        as later_revenue,
    coalesce(bool_or(is_repeat_money and net_revenue is null), false) as lacks_rate,
    bool_or(has_stale_rate) as has_stale_rate
from marked
group by scatter, person, customer, source, first_day_ever, first_day
having bool_or(is_purchase)
order by customer, source;
