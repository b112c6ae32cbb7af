-- A row per day, source and kind of event, with its exact sums. A payment has its whole figures.
-- `itemised` parts them by payment too. A time that no source told is the best that is known.
with payments as not materialized (
    select
        *,
        coalesce(paid_at, greatest(created_at, sold_at)) as best_paid_at,
        -- With no rate, only the amounts in its own currency tell that money went back.
        rate is null and original_net_revenue < original_revenue as has_unrated_return
    from silver.priced_sales
    where status not in ('pending', 'failed')
),

gone_back as (
    select
        ref, source, payment_id, day, rate, tax_rate, has_stale_rate, best_paid_at, updated_at,
        event,
        case when event = 'refund' then refunds else chargebacks end as whole,
        case when event = 'refund' then refunded_at else charged_back_at end as own_at
    from payments
    cross join (values ('refund'), ('chargeback')) as kinds (event)
    where
        original_net_revenue < original_revenue
        and case
            when event = 'chargeback'
                then chargebacks > 0 or (has_unrated_return and status = 'charged_back')
            else
                refunds > 0
                or (has_unrated_return and (status != 'charged_back' or refunded_at is not null))
        end
),

-- How much had gone back by each version that has a time. Null is all of it.
stated as (
    select
        ref, payment_id, 'refund' as event, nullif(refunded_amount, 0) as so_far,
        refunded_at as stated_at, updated_at as seen_at
    from silver.live_sale_versions
    where (status = 'refunded' or refunded_amount > 0) and movement is null
    union all
    select ref, payment_id, 'chargeback', null, charged_back_at, updated_at
    from silver.live_sale_versions
    where status = 'charged_back' and movement is null
),

-- Each amount that the return has stood at. The highest is the payment's own.
levels as (
    select
        ref, payment_id, event, so_far,
        max(stated_at) as stated_at,
        min(seen_at) as seen_at
    from (
        select ref, payment_id, event, least(so_far * rate, whole) as so_far, stated_at, seen_at
        from gone_back inner join stated using (ref, payment_id, event)
        where coalesce(stated_at, seen_at) is not null
        union all
        select ref, payment_id, event, whole, null, null from gone_back
    ) as told
    group by ref, payment_id, event, so_far
),

steps as (
    select
        gone_back.*,
        so_far - coalesce(lag(so_far) over rising, 0) as returned,
        case
            when so_far < whole then stated_at
            -- The payment's own time may be that of an earlier, partial refund.
            when stated_at is not null or lag(so_far) over rising is null then own_at
        end as told_at,
        greatest(coalesce(seen_at, updated_at), best_paid_at) as guessed_at
    from gone_back
    inner join levels using (ref, payment_id, event)
    window rising as (partition by ref, payment_id, event order by so_far)
),

events as (
    select
        'payment' as event, best_paid_at as happened_at, paid_at is null as is_guessed, source,
        payment_id, day, tax_rate, lacks_rate, has_stale_rate, refunds + chargebacks as returned,
        gross_revenue, fees, taxes, product_cost, shipping_cost, profit,
        uncosted is not null as lacks_cost
    from payments
    union all
    select
        event, coalesce(told_at, guessed_at), told_at is null, source,
        payment_id, day, tax_rate, rate is null, has_stale_rate, returned,
        null, null, null, null, null, null, false
    from steps
)

select
    cast(happened_at at time zone $zone as date) as day,
    source,
    case when cast($itemised as boolean) then payment_id end as payment_id,
    event,
    is_guessed,
    tax_rate,
    sum(returned) as returned,
    sum(gross_revenue) as gross_revenue,
    sum(fees) as fees,
    sum(taxes) as taxes,
    sum(product_cost) as product_cost,
    sum(shipping_cost) as shipping_cost,
    sum(profit) as profit,
    bool_or(lacks_rate) as lacks_rate,
    bool_or(has_stale_rate) as has_stale_rate,
    bool_or(lacks_cost) as lacks_cost,
    min(day) as first_sale_day,
    max(day) as last_sale_day
from events
where happened_at >= $start_at and happened_at < $end_at
group by 1, 2, 3, 4, 5, 6;
