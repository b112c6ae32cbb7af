-- A row per payment, or per order record: each field from the highest version that has it.
drop table if exists items;
create temp table items as
-- A landing page with no UTMs must not blank those that another version has.
with bare_pages as (
    select tracking_key from silver.trackings where description like 'landing_page_url=%'
),

folded as (
    select
        main_ref as ref,
        source,
        main_id || suffix as payment_id,
        top_status as status,
        coalesce(
            -- A version that knows just one of a payment's ids has named its order by that one.
            any_value(order_id order by alias_ref is null, events_last),
            case when main_ref in (select ref from parts) then main_id end
        ) as named_order,
        any_value(order_ref order by order_id is null, alias_ref is null, events_last)
            as named_order_ref,
        any_value(updated_at order by place) as updated_at,
        any_value(method order by place) as method,
        -- Of events, the earliest: some senders give the time of sending for both.
        any_value(created_at order by case when is_event then created_at end nulls first, place)
            as created_at,
        any_value(paid_at order by case when is_event then paid_at end nulls first, place)
            as paid_at,
        any_value(refunded_at order by place) as refunded_at,
        any_value(charged_back_at order by place) as charged_back_at,
        any_value(currency order by place) filter (where amount is not null) as currency,
        any_value(amount order by place) as amount,
        -- A full refund or chargeback goes by its own version's amount, not by an older one's.
        any_value(all_refunded order by place)
        filter (where place = 1 or top_status != 'refunded') as refunded_amount,
        -- And a chargeback that was reversed takes its amount with it.
        any_value(all_charged_back order by place)
        filter (where place = 1 or 'charged_back' not in (top_status, status)) as chargeback_amount,
        any_value(all_fees order by place) as fee,
        any_value(coalesce(fee_currency, currency) order by place)
        filter (where all_fees is not null) as fee_currency,
        any_value(commission order by place) as commission,
        any_value(coalesce(commission_currency, currency) order by place)
        filter (where commission is not null) as commission_currency,
        any_value(seller_shipping_cost order by place) as seller_shipping_cost,
        any_value(coalesce(currency, '') order by place)
        filter (where seller_shipping_cost is not null) as shipping_currency,
        any_value(checkable_net order by place) as gateway_net,
        any_value(own_gap order by place) as own_gap,
        any_value(ordered_at order by place) as ordered_at,
        any_value(customer order by events_last) as customer,
        any_value(pseudonym order by events_last) as pseudonym,
        any_value(coalesce(is_date_only, false) order by events_last)
        filter (where coalesce(ordered_at, created_at) is not null) as is_date_only,
        any_value(product order by place) as product,
        -- An event cannot tell a subscription's later charge from one purchase's instalment.
        case
            when bool_or(order_id != payment_id)
                then any_value(kind order by place)
                    filter (where is_event is null or order_id != payment_id)
            else any_value(kind order by place)
        end as kind,
        any_value(parent_order_id order by place) as parent_order_id,
        any_value(affiliate order by events_last) as affiliate,
        any_value(ranked.tracking_key order by bare_pages.tracking_key is not null, place)
            as tracking_key
    from ranked
    left join bare_pages on ranked.tracking_key = bare_pages.tracking_key
    group by main_ref, item_id, source, main_id, suffix, top_status

    union all

    -- Most have one version, and nothing to rank.
    select
        ref, source, payment_id, status, order_id, order_ref, updated_at, method, created_at,
        paid_at, refunded_at, charged_back_at, currency, amount, refunded_amount,
        chargeback_amount, fee, fee_currency, commission, commission_currency,
        seller_shipping_cost, coalesce(currency, ''), checkable_net, own_gap, ordered_at, customer,
        pseudonym, is_date_only, product, kind, parent_order_id, affiliate, tracking_key
    from silver.checked_sale_versions
    inner join counted using (ref)
    where counted.versions = 1
),

-- The other ids by which a gateway may know a shop's order: as its order's, or as its payment's.
aliases as (
    select
        source as shop,
        order_alias,
        max(order_id) as aliased_id,
        max(order_ref) as aliased_ref
    from silver.live_sale_versions
    where order_alias is not null and ref in (select ref from scope where parent_ref is not null)
    group by source, order_alias
),

refunded as (
    select
        folded.*,
        coalesce(order_links.orders_from, folded.source) as order_source,
        coalesce(by_payment.aliased_id, by_order.aliased_id, folded.named_order) as order_id,
        coalesce(by_payment.aliased_ref, by_order.aliased_ref, folded.named_order_ref) as order_ref,
        coalesce(amount is not null and status not in ('pending', 'failed'), false) as is_captured,
        least(amount, case
            when status = 'refunded' then coalesce(nullif(refunded_amount, 0), amount)
            else coalesce(refunded_amount, 0)
        end) as refunds
    from folded
    left join control.order_links as order_links using (source)
    left join aliases as by_order
        on order_links.orders_from = by_order.shop and folded.named_order = by_order.order_alias
    left join aliases as by_payment
        on order_links.orders_from = by_payment.shop and folded.payment_id = by_payment.order_alias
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
