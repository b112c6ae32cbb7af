-- A row per source and currency with payments of the period that another figure contradicts:
-- the gateway's own net, or else the shop.
with gaps as (
    select
        source, order_source, currency, payment_id,
        unnest(array['net', 'shop']) as kind, unnest(array[abs(net_gap), shop_gap]) as gap
    from silver.known_sales
    where
        coalesce(net_gap, shop_gap) is not null
        and day between cast($first_day as date) and cast($last_day as date)
)

select
    kind, source, order_source, currency, count(*) as payments, sum(gap) as amount,
    any_value(payment_id order by gap desc, payment_id asc) as example
from gaps
where gap is not null
group by kind, source, order_source, currency
order by kind, source, order_source, currency;
