-- Each known person's captured payments up to the period's end, and whether they are selected.
select
    control.scatter(customer) as scatter,
    customer,
    -- An e-mail address holds across sources, and any other identifier within its own.
    case when customer not like '%@%' then order_source end as source,
    case when customer like '%@%' then customer else order_source || chr(31) || customer end
        as person, -- the two as one key, which sorts faster
    day, sold_at, order_id, tracking_key, is_purchase, is_stale as has_stale_rate,
    day >= cast(from_day as date) and coalesce(passes_filters(), false) as is_selected,
    case
        when original_currency = control.currency() then original_net_revenue -- spares a product
        when original_net_revenue = 0 then 0
        else net_revenue -- null where the rate is missing
    end as net_revenue
from (
    select
        true as is_sale, day, sold_at, source, order_source, order_id, customer, status, kind,
        product, affiliate, tracking_key, is_purchase, is_stale, original_currency,
        original_net_revenue, net_revenue, placed_by() as evidence,
        channel, account, campaign_key, campaign_id, campaign, adset_key, adset_id, adset, ad_key,
        ad_id, ad
    from silver.converted_sales
    -- Only filters need the join, and PostgreSQL drops an unused one that cannot repeat a row.
    left join (
        select distinct on (origin_key) * from silver.known_attributions where filters != '{}'
    ) as places on tracking_key = origin_key
) as placed
where
    day <= cast(to_day as date) and customer is not null
    and (is_purchase or (status not in ('pending', 'failed') and original_net_revenue != 0))
