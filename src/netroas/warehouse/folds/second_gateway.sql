-- Payments that a file gives both another day and another amount than every stored version does.
-- A row per currency.
with compared as (
    select
        incoming.payment_id,
        incoming.currency,
        incoming.amount,
        bool_or(
            incoming.amount = stored.amount
            or cast(incoming.created_at at time zone $zone as date)
            = cast(stored.created_at at time zone $zone as date)
        ) as agrees
    from silver.sale_versions as incoming
    inner join silver.live_sale_versions as stored using (ref, payment_id)
    where
        incoming.record_id >= $first_record
        and stored.record_id < $first_record
        -- A bump may be listed under its main sale's id.
        and (coalesce(incoming.kind, '') in ('bump', 'upsell'))
        = (coalesce(stored.kind, '') in ('bump', 'upsell'))
    group by incoming.payment_id, incoming.currency, incoming.amount
)

select currency, count(*) as payments, sum(amount) as amount, min(payment_id) as example
from compared
where not agrees
group by currency
order by currency;
