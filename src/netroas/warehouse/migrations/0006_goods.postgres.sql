create index on silver.item_versions using brin (record_id);
create unique index on silver.goods (good_key);
-- Being unique, it lets the planner drop the join where a query asks for no cost.
create unique index on silver.latest_order_costs (ref, day);
