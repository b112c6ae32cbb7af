alter table silver.sale_versions add column gateway_net numeric(18, 6);
alter table silver.sale_versions add column net_currency text;

-- By how much amount - fee - commission exceeds the gateway's own net, where that is worth doubt.
alter table silver.sales add column net_gap numeric(24, 6);
-- How much more a shop says that the order kept, or gave back, than its gateway's payments do.
alter table silver.sales add column shop_gap numeric(24, 6);
-- Why a pending payment no longer counts as pending: lapsed or retried.
alter table silver.sales add column given_up text;

-- An earlier netroas misread it, and its raw records lack what would mend that.
alter table control.runs add column is_outdated boolean;

-- Which edition of each thing that lives in code the stored data is in step with.
create table control.editions (
    name text not null,
    edition text not null
);

-- [costs] of netroas.toml: a row for each cost, and the days from `since` to before `until`.
create table control.costs (
    kind text not null,
    target text, -- the product, channel or source; none for all others
    value numeric(24, 12) not null,
    since date not null,
    until date not null
);
