-- What is dated after `today`, in each source. A sheet may list the days to come with no spend.
select source, count(*) as records, max(day) as last_day, max(example) as example
from (
    select source, day, payment_id as example from silver.known_sales
    where day > cast($today as date)
    union all
    select source, day, null from silver.known_spend
    where day > cast($today as date) and spend != 0
    union all
    select source, day, null from silver.known_leads
    where day > cast($today as date)
    union all
    select currency, day, null from silver.rates
    where day > cast($today as date) and known_until = 2147483647
) as ahead
group by source
order by source;
