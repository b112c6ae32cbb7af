select
    day,
    currency,
    count(status) as payments,
    count(*) filter (where status not in ('pending', 'failed')) as paid,
    count(*) filter (where counts_as_order) as orders,
    sum(gross_revenue) as gross_revenue,
    sum(refunds) as refunds,
    sum(chargebacks) as chargebacks,
    sum(net_revenue) as net_revenue,
    sum(pending) as pending,
    -- Fees in another currency are in that currency's row.
    sum(fee + commission) as fees
from (
    select
        day, currency, status, counts_as_order, gross_revenue, refunds, chargebacks, net_revenue,
        pending,
        case when fee_currency = currency then fee else 0 end as fee,
        case when commission_currency = currency then commission else 0 end as commission
    from silver.known_sales
    where source = $source and amount is not null
    union all
    select day, fee_currency, null, false, 0, 0, 0, 0, 0, fee, 0 from silver.known_sales
    where source = $source and fee_currency != currency
    union all
    select day, commission_currency, null, false, 0, 0, 0, 0, 0, 0, commission
    from silver.known_sales
    where source = $source and commission_currency != currency
) as money
where day >= $since
group by day, currency
order by day, currency;
