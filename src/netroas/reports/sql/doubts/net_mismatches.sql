-- A row per source and currency with payments of the period whose money is not the gateway's net.
select
    source, currency, count(*) as payments, sum(abs(net_gap)) as amount,
    any_value(payment_id order by abs(net_gap) desc, payment_id asc) as example
from silver.known_sales
where net_gap is not null and day between cast(:first_day as date) and cast(:last_day as date)
group by source, currency
order by source, currency;
