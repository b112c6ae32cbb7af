select payment_id, day, timed_at, product, campaign, method, status, gross_revenue
from silver.selected($first_day, $last_day, $filters)
where is_sale and (leads_order or gross_revenue > 0)
order by day desc, timed_at desc nulls last, payment_id desc
limit $most;
