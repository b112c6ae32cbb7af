-- A row per customer with all that the models need, as it stood on `cut`, and what came after.
-- Purchases on one day are one, and money counts as a repeat's from the second such day on.
with marked as (
    select
        *,
        is_purchase and day > previous_day as is_repeat,
        day >= min(day) filter (where is_purchase and day > first_day)
            over (partition by first_ref) as is_repeat_money,
        day > cast($cut as date) as is_later
    from silver.customer_histories($ever, $last_day, '{}')
    where first_day <= cast($cut as date)
)

select
    first_ref,
    count(*) filter (where is_repeat and not is_later) as repeats,
    max(day) filter (where is_purchase and not is_later) - min(first_day) as last_purchase_age,
    cast($cut as date) - min(first_day) as age,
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
group by first_ref
order by first_ref;
