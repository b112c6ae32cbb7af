-- Each known person's captured payments up to the period's end, and whether they are selected.
-- Only filters need the join, and PostgreSQL drops an unused one that cannot repeat a row.
with filtered as (
    select distinct ref, kind from silver.selected(from_day, to_day, filters)
    where is_sale and filters != '{}'
)

select
    control.scatter(customer) as scatter,
    customer,
    -- An e-mail address holds across sources, and any other identifier within its own.
    case when customer not like '%@%' then order_source end as source,
    day, sold_at, order_id, tracking_key, is_purchase, is_stale as has_stale_rate,
    day >= cast(from_day as date) and (filters = '{}' or filtered.ref is not null) as is_selected,
    case
        when original_currency = control.currency() then original_net_revenue -- spares a product
        when original_net_revenue = 0 then 0
        else net_revenue -- null where the rate is missing
    end as net_revenue
from silver.converted_sales
left join filtered using (ref, kind)
where
    day <= cast(to_day as date) and customer is not null
    and (is_purchase or (status not in ('pending', 'failed') and original_net_revenue != 0))
