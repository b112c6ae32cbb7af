-- A fee in another currency is in that currency's row.
with money as (
    select
        day, currency, status, counts_as_order, gross_revenue, refunds, chargebacks, net_revenue,
        pending, 0 as fees
    from silver.known_sales
    where source = $source and amount is not null
    union all
    select
        day, unnest(array[fee_currency, commission_currency]), null, false, 0, 0, 0, 0, 0,
        unnest(array[fee, commission])
    from silver.known_sales
    where source = $source
)

select
    day, currency, count(status) as payments,
    count(*) filter (where status not in ('pending', 'failed')) as paid,
    count(*) filter (where counts_as_order) as orders,
    sum(gross_revenue) as gross_revenue, sum(refunds) as refunds, sum(chargebacks) as chargebacks,
    sum(net_revenue) as net_revenue, sum(pending) as pending, sum(fees) as fees
from money
where day >= $since and currency is not null
group by day, currency
order by day, currency;
