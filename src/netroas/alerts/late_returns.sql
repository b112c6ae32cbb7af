-- Refunds and chargebacks of sales before `day`: those learnt of between `since` and `until` or,
-- of a payment that was not known at `since`, those that its source dates on `day`.
with commits as (
    select
        coalesce(max(id) filter (where committed_at <= $since), 0) as earlier,
        coalesce(max(id) filter (where committed_at <= $until), 0) as later
    from control.commits
),

states as (
    select
        source,
        payment_id,
        max(refunds + chargebacks) filter (where known_from <= earlier) as returned_before,
        max(refunds + chargebacks) filter (where known_until > later) as returned_after
    from silver.sales
    cross join commits
    where
        known_from <= later and known_until > earlier
        and ref in (select ref from silver.known_sales where refunds + chargebacks > 0)
    group by source, payment_id
),

moved as (
    select
        day,
        case
            when returned_before is not null then (returned_after - returned_before) * rate
            when cast(greatest(refunded_at, charged_back_at) at time zone $zone as date) = $day
                then refunds + chargebacks
        end as amount
    from silver.converted_sales
    left join states using (source, payment_id)
    where day < $day and refunds + chargebacks > 0
)

select count(*) as payments, sum(amount) as amount, min(day) as first_day, max(day) as last_day
from moved
where amount > 0;
