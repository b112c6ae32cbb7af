-- Keeps what the orders that are `within` cost now.
drop table if exists costed;
create temp table costed as select * from silver.order_costs where {within};
analyze costed;

delete from silver.latest_order_costs where day >= $first_day;
delete from silver.latest_order_costs where ref in (select ref from costed);

insert into silver.latest_order_costs
select
    ref, day, cost, has_own_cost, uncosted, shipping, lacks_rate, has_stale_rate, cost_currency,
    original_cost
from costed;
