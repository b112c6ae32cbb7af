-- Each foreign currency that stored money is in, and the first day that needs its rate.
with sold as (
    select currency, fee_currency, commission_currency, min(day) as day
    from silver.known_sales
    group by 1, 2, 3
),

money as (
    select unnest(array[currency, fee_currency, commission_currency]) as currency, day from sold
    union all
    select currency, min(day) as day from silver.known_spend group by 1
)

select currency, min(day) as first_day
from money
where currency != control.currency() and day is not null
group by 1;
