create index on silver.sales (day) where coalesce(net_gap, shop_gap) is not null;
create index on silver.sales (day) where pending > 0 and known_until = 2147483647;
create index on silver.sales (ref) where given_up = 'retried' and customer is null;
create index on silver.sale_versions (order_alias) where order_alias is not null;
create index on silver.sales (day) where fee_currency != currency;
