-- A row per payment, or per order record. Most have one version, and any others are in `merged`.
drop table if exists items;
create temp table items as
with folded as (
    select
        ref, source, payment_id, status, order_id as named_order, order_ref as named_order_ref,
        updated_at, method, created_at, paid_at, refunded_at, charged_back_at, currency, amount,
        refunded_amount, chargeback_amount, fee, fee_currency, commission, commission_currency,
        seller_shipping_cost, coalesce(currency, '') as shipping_currency,
        checkable_net as gateway_net, own_gap, ordered_at, customer, pseudonym, is_date_only,
        product, kind, parent_order_id, affiliate, tracking_key
    from silver.checked_sale_versions
    where {has_one_version}
    {and_merged}  -- noqa: PRS
),

links as (
    select distinct on (source) source, orders_from from control.order_links
),

-- The other ids by which a gateway may know a shop's order: as its order's, or as its payment's.
aliases as not materialized (
    select
        source as shop,
        order_alias,
        max(order_id) as aliased_id,
        max(order_ref) as aliased_ref
    from silver.live_sale_versions
    where order_alias is not null and ref in (select ref from scope where parent_ref is not null)
    group by source, order_alias
),

-- Each join finds one row at most, so the planners drop them all where no source is linked.
linked as (
    select
        folded.*,
        case when $has_links then links.orders_from end as orders_from,
        case
            when $has_links then coalesce(by_payment.aliased_id, by_order.aliased_id)
        end as aliased_id,
        case
            when $has_links then coalesce(by_payment.aliased_ref, by_order.aliased_ref)
        end as aliased_ref
    from folded
    left join links using (source)
    left join aliases as by_order
        on links.orders_from = by_order.shop and folded.named_order = by_order.order_alias
    left join aliases as by_payment
        on links.orders_from = by_payment.shop and folded.payment_id = by_payment.order_alias
),

refunded as (
    select
        *,
        coalesce(orders_from, source) as order_source,
        coalesce(aliased_id, named_order) as order_id,
        coalesce(aliased_ref, named_order_ref) as order_ref,
        coalesce(amount is not null and status not in ('pending', 'failed'), false) as is_captured,
        least(amount, case
            when status = 'refunded' then coalesce(nullif(refunded_amount, 0), amount)
            else coalesce(refunded_amount, 0)
        end) as refunds
    from linked
)

select
    *,
    least(amount - refunds, case
        when status = 'charged_back' then coalesce(nullif(chargeback_amount, 0), amount)
        else coalesce(chargeback_amount, 0)
    end) as chargebacks,
    -- A payment that names no order is an order of its own.
    coalesce(order_source || '/' || order_id, source || '#' || payment_id) as order_key
from refunded;
analyze items;

-- A bump or upsell that is listed under its main sale's order is a part of that order by itself: it
-- keeps its kind and product, and inherits the rest. Its key is the order's, a separator, and more.
update items set
    order_key = order_key || chr(31) || coalesce(product, kind),
    parent_order_id = order_id
where
    kind in ('bump', 'upsell')
    and payment_id is not null
    and exists (
        select 1 from items as main
        where
            main.order_ref = items.order_ref and main.order_key = items.order_key
            and main.source = items.source
            and (
                main.kind in ('main', 'renewal')
                or (
                    main.kind is null
                    and (
                        main.is_captured
                        or coalesce(main.product != items.product, main.payment_id is not null)
                    )
                )
            )
    );
