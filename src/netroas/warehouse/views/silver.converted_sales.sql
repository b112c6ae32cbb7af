-- A row per payment that counts, with its revenue in the project's currency, or null with no rate.
-- What reads a whole history starts here, and spares the joins that costs and campaigns take.
-- No `with` here or in priced_sales: PostgreSQL would then price payments before it filters them.
select
    coalesce(origin_key, tracking_key) as tracking_key,
    evidence,
    case when is_date_only is null then sold_at end as timed_at,
    -- History from before orders were marked knows only those that were paid.
    cast(kind = 'main' and coalesce(stands_for_order, leads_order) as integer) as checkouts,
    cast(kind = 'main' and leads_order and stands_for_order is not false as integer) as approvals,
    cast(counts_as_order as integer) as orders,
    ref, source, payment_id, order_source, order_id, day, sold_at, created_at,
    updated_at, paid_at, refunded_at, charged_back_at, status, method, order_method, kind,
    affiliate, customer, leads_order, is_purchase, counts_as_order, known_from, known_until,
    lacks_fee,
    -- An e-mail address holds across sources, and any other identifier within its own.
    case when customer not like '%@%' then order_source end as customer_source,
    case when control.has_items() then coalesce(largest_product, product) else product end
        as product,
    control.has_items() and order_ref is not null as has_items,
    case when leads_order then coalesce(units, 1) else 0 end as units,
    amount * rate as amount,
    gross_revenue * rate as gross_revenue,
    refunds * rate as refunds,
    chargebacks * rate as chargebacks,
    net_revenue * rate as net_revenue,
    case when kind = 'renewal' then net_revenue * rate else 0 end as renewal_revenue,
    pending * rate as pending,
    case when status = 'disputed' then net_revenue else 0 end * rate as disputed,
    rate, is_stale,
    currency as original_currency,
    amount as original_amount,
    cast(gross_revenue + pending as numeric(18, 6)) as original_revenue,
    net_revenue as original_net_revenue,
    shipping_cost as original_shipping,
    case when shipping_cost is not null then coalesce(shipping_currency, control.currency()) end
        as shipping_currency,
    fee as original_fee, fee_currency, commission as original_commission, commission_currency
from (
    select
        sales.*,
        case
            when sales.currency = control.currency() then 1 when control.has_rates() then rates.rate
        end as rate,
        control.has_rates() and coalesce(rates.is_stale, false) as is_stale
    from silver.known_sales as sales
    left join silver.daily_rates as rates
        on sales.currency = rates.currency and sales.day = rates.day
    where sales.day is not null and sales.amount is not null
) as rated
