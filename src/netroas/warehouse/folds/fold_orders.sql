-- Joins `items` into orders.

-- A row per order that has several items, a parent or a child. Any other is its one payment.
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

-- What bumps, upsells and renewals get from their parents. `further` is a parent that leaves
-- something to be had from its own.
drop table if exists inherited;
create temp table inherited as
select distinct on (orders.order_key)
    orders.order_key,
    parents.tracking_key as parent_key,
    coalesce(parents.is_blank, true) as is_blank,
    coalesce(orders.customer, parents.customer) as customer,
    coalesce(orders.pseudonym, parents.pseudonym) as pseudonym,
    case
        when parents.kind != 'main' and (parents.is_blank or parents.customer is null)
            then parents.order_key
    end as further
from orders
left join orders as parents
    on
        orders.order_source = parents.order_source and orders.parent_order_id = parents.order_id
        and strpos(parents.order_key, chr(31)) = 0
where orders.kind != 'main' and orders.parent_order_id is not null
order by orders.order_key, parents.is_blank, parents.tracking_key, parents.order_key;
analyze inherited;
