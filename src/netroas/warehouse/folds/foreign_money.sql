-- Each foreign currency that stored money is in, and the first day that needs its rate.
with sold as (
    select currency, fee_currency, commission_currency, shipping_currency, min(day) as day
    from silver.known_sales
    group by 1, 2, 3, 4
),

money as (
    select
        unnest(array[currency, fee_currency, commission_currency, shipping_currency]) as currency,
        day
    from sold
    union all
    select currency, greatest(min(since), (select min(day) from sold)) as day
    from silver.unit_prices
    where exists (select 1 from sold)
    group by 1
    union all
    select currency, min(day) as day from silver.known_spend group by 1
)

select currency, min(day) as first_day
from money
where currency != control.currency() and day is not null
group by 1;
