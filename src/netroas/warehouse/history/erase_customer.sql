update bronze.records set payload = null, error = case when error is not null then $erased end
where
    id in (
        select record_id from silver.lead_versions
        where customer = $customer and source = coalesce(cast($source as text), source)
    );

update silver.lead_versions set customer = $pseudonym
where customer = $customer and source = coalesce(cast($source as text), source);

update silver.leads set customer = $pseudonym
where customer = $customer and source = coalesce(cast($source as text), source);

update silver.sale_versions
set
    is_forgotten = true, customer = null,
    pseudonym = case when customer = $customer then $pseudonym else pseudonym end
where
    (customer = $customer and source = coalesce(cast($source as text), source))
    or record_id in (select id from erased);

update silver.sales set customer = null, pseudonym = $pseudonym
where customer = $customer and source = coalesce(cast($source as text), source);

update bronze.records set payload = null, error = case when error is not null then $erased end
where id in (select id from erased);
