-- The sales that name no customer.
select
    count(*) filter (where leads_order) as sales,
    coalesce(sum(net_revenue), 0) as net_revenue
from silver.selected($first_day, $last_day, $filters)
where is_sale and customer is null and (is_purchase or net_revenue != 0);
