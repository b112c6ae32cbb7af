-- Sales by day and hour, and how much of them came by `cutoff`. A date alone has no hour.
select
    day,
    cast(extract(hour from timed_at at time zone $zone) as integer) as hour,
    sum(orders) as orders,
    coalesce(sum(gross_revenue), 0) as gross_revenue,
    coalesce(sum(gross_revenue) filter (where timed_at <= $cutoff), 0) as by_cutoff
from silver.selected($first_day, $last_day, $filters)
where is_sale and (leads_order or gross_revenue > 0)
group by 1, 2;
