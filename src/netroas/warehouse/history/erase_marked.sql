-- Erases the raw records of forgotten versions, and the rejected records of the same payments.
update bronze.records set payload = null, error = case when error is not null then $erased end
where
    payload is not null
    and id in (select record_id from silver.sale_versions where is_forgotten);

update bronze.records set payload = null, error = $erased
where
    error is not null
    and payload is not null
    and ref in (
        select ref from bronze.records
        where id in (select record_id from silver.sale_versions where is_forgotten)
    );

-- In all of history, the identifiers that stood for the same person.
update silver.sales set customer = null
where
    customer not like '%@%'
    and ref in (select ref from silver.sale_versions where is_forgotten);
