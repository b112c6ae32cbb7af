-- The largest sums that any report could come to.
select
    sum(abs(profit)) as profit,
    sum(gross_revenue + pending) as revenue,
    sum(abs(fees) + product_cost + shipping_cost) as costs,
    sum(platform_revenue) as platform_revenue
from silver.figures;
