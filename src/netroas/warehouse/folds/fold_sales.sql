-- Joins `items` into orders, and writes silver.sales.

-- 1. A row per order that has several items, a parent or a child. Any other is its one payment.
drop table if exists orders;
create temp table orders as
with shared as (
    select order_ref from items group by order_ref having count(*) > 1
    union
    select order_ref from scope where parent_ref is not null
    union
    select parent_ref from scope where parent_ref is not null
),

members as (
    select
        items.*,
        coalesce(trackings.is_blank, true) as is_blank,
        -- A gateway's payments for a shop's order supersede the shop's own.
        bool_or(amount is not null and source != order_source)
            over whole as is_paid_elsewhere,
        coalesce(min(ordered_at) over whole, min(created_at) over whole) as whole_sold_at,
        row_number() over (
            partition by order_key
            order by
                ordered_at is null asc, payment_id is null desc, is_captured desc,
                updated_at desc nulls last, created_at desc nulls last, source asc, payment_id asc
        ) as place
    from items
    inner join shared using (order_ref)
    left join silver.trackings as trackings using (tracking_key)
    window whole as (partition by split_part(order_key, chr(31), 1))
),

weighed as (
    select
        *,
        amount is not null and (source != order_source or not is_paid_elsewhere) as counts
    from members
)

select
    order_key,
    order_source,
    is_paid_elsewhere,
    min(coalesce(order_id, payment_id)) as order_id,
    coalesce(any_value(ordered_at order by place), min(whole_sold_at)) as sold_at,
    any_value(customer order by place) as customer,
    any_value(pseudonym order by place) as pseudonym,
    any_value(is_date_only order by ordered_at is null, created_at) as is_date_only,
    any_value(product order by place) as product,
    any_value(kind order by place) as kind,
    any_value(parent_order_id order by place) as parent_order_id,
    any_value(affiliate order by place) as affiliate,
    any_value(seller_shipping_cost order by place) as seller_shipping_cost,
    any_value(shipping_currency order by place)
    filter (where seller_shipping_cost is not null) as shipping_currency,
    any_value(tracking_key order by is_blank, place) as tracking_key,
    bool_and(is_blank) as is_blank,
    any_value(ref order by amount desc, source asc, payment_id asc)
    filter (where counts and is_captured) as largest_ref,
    any_value(method order by amount desc, source asc, payment_id asc)
    filter (where counts and is_captured) as method,
    any_value(ref order by created_at desc nulls last, updated_at desc nulls last, payment_id desc)
    filter (where counts) as latest_ref,
    sum(amount) filter (where counts and is_captured) as captured,
    sum(refunds + chargebacks) filter (where counts and is_captured) as returned,
    -- What the shop's own payments say, where they are superseded.
    sum(amount - refunds - chargebacks) filter (where is_captured and not counts) as shop_kept,
    sum(refunds + chargebacks) filter (where is_captured and not counts) as shop_returned
from weighed
group by order_key, order_source, is_paid_elsewhere;
analyze orders;

-- 2. What bumps, upsells and renewals inherit, from the nearest ancestor that has it.
drop table if exists inherited;
create temp table inherited as
with recursive lineage as (
    select
        order_key, order_source, kind, parent_order_id, tracking_key, is_blank, customer,
        pseudonym, 0 as depth
    from orders
    where kind != 'main' and parent_order_id is not null

    union all

    select
        lineage.order_key, parents.order_source, parents.kind, parents.parent_order_id,
        parents.tracking_key, parents.is_blank, parents.customer, parents.pseudonym,
        lineage.depth + 1 as depth
    from lineage
    inner join orders as parents
        on
            lineage.order_source = parents.order_source
            and lineage.parent_order_id = parents.order_id
            and strpos(parents.order_key, chr(31)) = 0
    -- The limit ends a loop, and allows ten years of renewals that each name the one before.
    where
        lineage.kind != 'main'
        and (lineage.depth = 0 or lineage.is_blank or lineage.customer is null)
        and lineage.depth < 120
)

select
    order_key,
    any_value(tracking_key order by is_blank, depth, tracking_key)
    filter (where depth > 0) as parent_key,
    any_value(customer order by depth, customer) as customer,
    any_value(pseudonym order by depth, pseudonym) as pseudonym
from lineage
group by order_key;
analyze inherited;

-- 3. The new rows take over. One that this very commit wrote was never known, so it just goes.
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
        items.amount - items.fee - coalesce(items.commission, 0) - items.gateway_net as gap,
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
    left join orders using (order_key)
    left join inherited using (order_key)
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
        when status = 'paid' and refunds + chargebacks = 0 and least(abs(own_gap), abs(gap)) > 0.02
            and own_gap is not null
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
