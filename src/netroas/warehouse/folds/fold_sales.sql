-- Writes silver.sales from `items`, `orders` and `inherited`.

-- The new rows take over. One that this very commit wrote was never known, so it just goes.
delete from silver.sales
where $has_folded_before and known_from = $commit and ref in (select ref from scope);

update silver.sales set known_until = $commit
where known_until = 2147483647 and ref in (select ref from scope);

insert into silver.sales (
    known_from, ref, tracking_key, sold_at, day, leads_order, is_purchase, source, payment_id,
    order_source, order_id, status, method, order_method, kind, product, affiliate, customer,
    currency, amount, gross_revenue, refunds, chargebacks, pending, fee, fee_currency, commission,
    commission_currency, created_at, updated_at, paid_at, refunded_at, charged_back_at, net_gap,
    shop_gap, pseudonym, is_date_only, stands_for_order, parent_key, order_ref, units,
    largest_product, shipping_cost, shipping_currency, lacks_fee
)
with placed as (
    select
        items.*,
        coalesce(orders.sold_at, items.ordered_at, items.created_at) as sold_at,
        coalesce(orders.method, items.method) as order_method,
        coalesce(orders.kind, items.kind, 'main') as order_kind,
        coalesce(orders.product, items.product) as order_product,
        coalesce(orders.affiliate, items.affiliate) as order_affiliate,
        coalesce(inherited.customer, orders.customer, items.customer) as order_customer,
        coalesce(inherited.pseudonym, orders.pseudonym, items.pseudonym) as order_pseudonym,
        coalesce(orders.is_date_only, items.is_date_only) as has_no_time,
        coalesce(orders.tracking_key, items.tracking_key) as order_tracking,
        inherited.parent_key,
        baskets.units,
        baskets.largest_product,
        coalesce(orders.seller_shipping_cost, items.seller_shipping_cost) as order_shipping,
        coalesce(orders.shipping_currency, items.shipping_currency) as order_shipping_currency,
        items.is_captured and items.ref = coalesce(orders.largest_ref, items.ref) as leads_order,
        orders.largest_ref is null
        and items.ref = coalesce(orders.latest_ref, items.ref) as is_open,
        cast(items.amount as numeric(24, 6))
        - items.fee - coalesce(items.commission, 0) - items.gateway_net as gap,
        case
            when items.ref = coalesce(orders.largest_ref, orders.latest_ref)
                then case
                        when orders.captured is null then orders.shop_kept
                        else least(coalesce(orders.shop_returned, 0), orders.captured)
                            - orders.returned
                    end
        end as shop_gap,
        coalesce(orders.captured, items.amount) as captured,
        coalesce(orders.returned, items.refunds + items.chargebacks) as returned
    from items
    left join (orders left join inherited using (order_key)) using (order_key)
    left join baskets
        on
            items.order_ref = baskets.order_ref and items.order_source = baskets.order_source
            and strpos(order_key, chr(31)) = 0
            and (items.order_id is not null or items.source = items.order_source)
    where
        items.payment_id is not null
        and (items.source != items.order_source or orders.is_paid_elsewhere is not true)
)

select
    $commit as known_from,
    ref,
    order_tracking,
    sold_at,
    cast(sold_at at time zone $zone as date) as day,
    leads_order,
    leads_order and order_kind in ('main', 'renewal')
    and (returned < captured or (captured = 0 and status in ('paid', 'disputed'))) as is_purchase,
    source,
    payment_id,
    order_source,
    coalesce(order_id, payment_id) as order_id,
    status,
    method,
    order_method,
    order_kind,
    order_product,
    order_affiliate,
    order_customer,
    currency,
    amount,
    case when is_captured then amount else 0 end as gross_revenue,
    case when is_captured then refunds else 0 end as refunds,
    case when is_captured then chargebacks else 0 end as chargebacks,
    case when is_open and status = 'pending' then coalesce(amount, 0) else 0 end as pending,
    case when is_captured then coalesce(fee, 0) else 0 end as fee,
    case when is_captured and fee != 0 then coalesce(fee_currency, currency) end as fee_currency,
    case when is_captured then coalesce(commission, 0) else 0 end as commission,
    case
        when is_captured and commission != 0 then coalesce(commission_currency, currency)
    end as commission_currency,
    created_at,
    updated_at,
    paid_at,
    refunded_at,
    charged_back_at,
    -- A later version may have mended the fee, or changed it with no word of the net.
    case
        when own_gap is not null and status = 'paid' and refunds + chargebacks = 0
            and least(abs(own_gap), abs(gap)) > 0.02
            then gap
    end as net_gap,
    case when shop_gap > 0.02 then shop_gap end as shop_gap,
    order_pseudonym,
    nullif(has_no_time, false) as is_date_only,
    leads_order or is_open as stands_for_order,
    parent_key,
    case when units is not null then order_ref end as order_ref,
    units,
    largest_product,
    case when leads_order then order_shipping end as shipping_cost,
    case
        when leads_order and order_shipping is not null then nullif(order_shipping_currency, '')
    end as shipping_currency,
    nullif(is_captured and fee is null, false) as lacks_fee
from placed;
