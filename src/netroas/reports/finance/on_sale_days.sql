-- A row per day and source, with its exact sums. `itemised` parts them by payment too.
select
    day,
    source,
    case when cast($itemised as boolean) then payment_id end as payment_id,
    sum(gross_revenue) as gross_revenue,
    sum(refunds) as refunds,
    sum(chargebacks) as chargebacks,
    sum(fees) as fees,
    sum(taxes) as taxes,
    sum(product_cost) as product_cost,
    sum(shipping_cost) as shipping_cost,
    sum(spend) as spend,
    sum(ad_tax) as ad_tax,
    sum(profit) as profit,
    bool_or(lacks_rate) as lacks_rate,
    bool_or(has_stale_rate) as has_stale_rate,
    count(uncosted) > 0 as lacks_cost,
    count(spread_from) > 0 as has_spread,
    array[min(nullif(timezone, $zone)), max(nullif(timezone, $zone))] as timezones
from silver.summed($first_day, $last_day, '{}')
where profit is not null and (cast($with_sales as boolean) or not is_sale)
group by 1, 2, 3;
