-- The period's sales whose money a platform does not tell in full, by source and currency.
select
    source, currency, count(*) as payments, sum(amount) as amount, min(payment_id) as example
from silver.known_sales
where
    day between cast($first_day as date) and cast($last_day as date) and source = $source
    and {condition}
group by source, currency
order by currency;
