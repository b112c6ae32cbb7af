alter table silver.sale_versions add column seller_shipping_cost numeric(18, 6);

-- A line of an order. A listing is all the lines that one record or one file gave an order.
create table silver.item_versions (
    record_id bigint not null,
    run_id integer not null,
    replaced_in integer,
    order_ref bigint not null,
    source text not null,
    order_id text not null,
    listed_in bigint, -- the record, where it has them all
    dated_at timestamptz,
    good_key bigint not null,
    quantity integer not null,
    amount numeric(18, 6)
);

-- Each distinct pair of SKU and product that an item has named.
create table silver.goods (
    good_key bigint not null,
    sku text,
    product text
);

create table silver.unit_cost_versions (
    record_id bigint not null,
    run_id integer not null,
    replaced_in integer,
    sku text,
    product text,
    since date,
    currency text not null,
    unit_cost numeric(18, 6) not null
);

-- A row per SKU or product, and the days from `since` to before `until`.
create table silver.unit_costs (
    known_from integer not null,
    known_until integer not null default 2147483647,
    is_sku boolean not null,
    target text not null,
    since date not null,
    until date not null,
    currency text not null,
    unit_cost numeric(18, 6) not null
);
