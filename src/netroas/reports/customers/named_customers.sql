select first_ref, customer, customer_source as source
from silver.customer_histories($first_day, $last_day, $filters)
inner join silver.converted_sales on first_ref = ref
where previous_day is null
order by customer asc, customer_source asc nulls last;
