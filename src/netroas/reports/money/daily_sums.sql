-- A row per day and channel that has a sale or spend.
select
    day, channel, sum(net_revenue) as net_revenue, sum(spend) as spend,
    bool_or(is_sale) as has_sales
from silver.summed($first_day, $last_day, $filters)
group by day, channel;
