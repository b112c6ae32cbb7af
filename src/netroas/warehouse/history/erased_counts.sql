select
    (select count(*) from bronze.records where payload is null) as records,
    count(distinct ref) filter (where payment_id is not null) as payments,
    count(distinct ref) filter (
        where ref in (select ref from silver.known_sales where customer like '%@%')
    ) as with_other_address
from silver.sale_versions
where is_forgotten;
