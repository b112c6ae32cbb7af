-- The money in the tables, summed with none of the joins by which a report could lose or repeat it.
with daily as (
    select day, currency, gross_revenue, refunds, chargebacks, pending, 0 as spend
    from silver.known_sales
    where day is not null
    union all
    select day, currency, 0, 0, 0, 0, spend
    from silver.known_spend
),

rated as (
    select daily.*, case when currency = control.currency() then 1 else rates.rate end as rate
    from daily
    left join silver.daily_rates as rates using (currency, day)
)

select
    coalesce(sum(gross_revenue * rate), 0) as gross_revenue,
    coalesce(sum(refunds * rate), 0) as refunds,
    coalesce(sum(chargebacks * rate), 0) as chargebacks,
    coalesce(sum(pending * rate), 0) as pending,
    coalesce(sum(spend * rate), 0) as spend
from rated;
