-- A row for everything in `ranked`: each field from the highest version that has it.
drop table if exists merged;
create temp table merged as
-- A landing page with no UTMs must not blank those that another version has.
with bare_pages as (
    select tracking_key from silver.trackings where description like 'landing_page_url=%'
)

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
group by main_ref, item_id, source, main_id, suffix, top_status;
analyze merged;
