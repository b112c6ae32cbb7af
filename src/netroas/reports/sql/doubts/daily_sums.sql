-- A row per day and channel that has a sale or spend.
select
    day,
    channel,
    sum(net_revenue) as net_revenue,
    sum(spend) as spend,
    bool_or(is_sale) as has_sales
from (
    select day, channel, sum(net_revenue) as net_revenue, 0 as spend, true as is_sale
    from sales
    group by day, channel
    union all
    select day, channel, 0, sum(spend), false from spend
    group by day, channel
) as sides
group by day, channel;
