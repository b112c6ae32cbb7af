alter table silver.sale_versions add column gateway_net numeric(18, 6);
alter table silver.sale_versions add column net_currency text;
