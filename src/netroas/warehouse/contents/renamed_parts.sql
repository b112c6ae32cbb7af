-- Bumps and upsells that a file lists under a payment's id, where it leaves out one of the same
-- price that was there. Both then count, though the new one may be the old under another name.
with parts as (
    select ref, payment_id, kind, product, amount, record_id
    from silver.live_sale_versions
    where
        kind in ('bump', 'upsell') and product is not null
        and ref in (
            select own.ref from silver.sale_versions as own
            where own.record_id >= $first_record and own.kind in ('bump', 'upsell')
        )
),

named as (
    select
        ref, payment_id, kind, product, amount,
        min(record_id) >= $first_record as is_new,
        count(sightings.run_id) > 0 as is_listed
    from parts
    left join bronze.sightings as sightings
        on sightings.run_id = $run and record_id between first_record and last_record
    group by ref, payment_id, kind, product, amount
)

select
    count(*) over () as payments, payment_id, later.product as later, earlier.product as earlier
from named as later
inner join named as earlier using (ref, payment_id, kind, amount)
where
    later.is_new and not earlier.is_listed
    -- Without a main sale under its id, it is one payment whatever its name.
    and exists (
        select 1 from silver.known_sales as sales
        where sales.ref = later.ref and sales.payment_id = later.payment_id || '/' || later.product
    )
order by payment_id, later.product, earlier.product
limit 1;
