-- The rows of silver.latest_sums for the payments that are `within`.
select
    day, tracking_key, source, evidence, kind,
    -- Reports that tell products apart read the items, where there are any.
    case when not control.has_items() then product end as product,
    affiliate, lacks_rate, has_stale_rate,
    count(*) as payments,
    count(*) filter (where status not in ('pending', 'failed')) as captured,
    count(*) filter (where status = 'failed') as failed,
    count(uncosted) as uncosted,
    sum(orders) as orders,
    sum(checkouts) as checkouts,
    sum(approvals) as approvals,
    sum(units) as units,
    coalesce(sum(gross_revenue), 0) as gross_revenue,
    coalesce(sum(refunds), 0) as refunds,
    coalesce(sum(chargebacks), 0) as chargebacks,
    coalesce(sum(net_revenue), 0) as net_revenue,
    coalesce(sum(renewal_revenue), 0) as renewal_revenue,
    coalesce(sum(pending), 0) as pending,
    coalesce(sum(disputed), 0) as disputed,
    sum(fees) as fees,
    sum(taxes) as taxes,
    sum(product_cost) as product_cost,
    sum(shipping_cost) as shipping_cost,
    sum(profit) as profit
from silver.priced_sales
where {within}
group by 1, 2, 3, 4, 5, 6, 7, 8, 9
