-- The customers whose first purchase is selected.
select first_ref from silver.customer_histories($first_day, $last_day, $filters)
where previous_day is null;
