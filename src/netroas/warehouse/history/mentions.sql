-- The raw records that may hold an address, and whether each is someone else's.
select
    id,
    payload,
    id in (
        select record_id from silver.sale_versions
        where
            (customer like '%@%' and customer != $address)
            or (lower(affiliate) = $address and customer is distinct from $address)
        union all
        select record_id from silver.lead_versions where customer != $address
        union all
        select record_id from silver.item_versions where listed_in is null
        union all
        select record_id from silver.traffic
        union all
        select record_id from silver.search
    )
from bronze.records as records
where
    strpos(lower(payload), $needle) > 0
    and not exists (select 1 from silver.spend_versions where record_id = records.id)
    and not exists (select 1 from silver.rate_versions where record_id = records.id)
    and not exists (select 1 from silver.unit_cost_versions where record_id = records.id);
