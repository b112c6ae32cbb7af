update silver.sale_versions set is_forgotten = true, customer = null
where
    (customer = $customer and source = coalesce(cast($source as text), source))
    or record_id in (select id from erased);

update silver.sales set customer = null
where customer = $customer and source = coalesce(cast($source as text), source);

update bronze.records set payload = null, error = case when error is not null then $erased end
where id in (select id from erased);
