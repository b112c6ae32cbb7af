-- The raw records that may hold an address, and whether each is someone else's. By a join, since
-- PostgreSQL runs an `in` that outgrows its memory again for every row.
with others as (
    select record_id as id from silver.sale_versions
    where
        (customer like '%@%' and customer != $address)
        or (lower(affiliate) = $address and customer is distinct from $address)
    union
    select record_id from silver.lead_versions where customer != $address
    union
    select record_id from silver.item_versions where listed_in is null
    union
    select record_id from silver.traffic
    union
    select record_id from silver.search
)

select records.id, payload, others.id is not null
from bronze.records as records
left join others on records.id = others.id
where
    strpos(lower(payload), $needle) > 0
    and not exists (select 1 from silver.spend_versions where record_id = records.id)
    and not exists (select 1 from silver.rate_versions where record_id = records.id)
    and not exists (select 1 from silver.unit_cost_versions where record_id = records.id);
