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

-- The fold of the items: a row per order and good. Each has the stretch of its order's money from
-- `share_from` to `share_to`, and the largest comes last, so that its stretch ends at 1.
create table silver.items (
    known_from integer not null,
    known_until integer not null default 2147483647,
    order_ref bigint not null,
    order_source text not null,
    good_key bigint not null,
    quantity bigint not null,
    share_from numeric(11, 10) not null,
    share_to numeric(11, 10) not null,
    -- The largest of the order's items that have its SKU, or its product.
    leads_sku boolean not null,
    leads_product boolean not null
);

-- Only where its order has items.
alter table silver.sales add column order_ref bigint;
alter table silver.sales add column units bigint;
alter table silver.sales add column largest_product text;
-- As its order states it, on the payment that leads the order.
alter table silver.sales add column shipping_cost numeric(18, 6);
alter table silver.sales add column shipping_currency text; -- the project's, if none
alter table silver.sales add column lacks_fee boolean;

alter table control.costs add column source text;
alter table control.costs add column method text;

-- The costs that hold for a source's payments of one method ('' for an unknown one), from `since`
-- to before `until`. A row with a product in place of a method has only that product's shipping.
create table control.terms (
    source text not null,
    method text,
    product text,
    since date not null,
    until date not null,
    tax_rate numeric(9, 8),
    fee_rate numeric(9, 8),
    fixed_fee numeric(18, 6),
    shipping numeric(18, 6),
    per_unit numeric(18, 6),
    per_order numeric(18, 6)
);

-- The view silver.order_costs, as of the latest commit.
create table silver.latest_order_costs (
    ref bigint not null,
    day date not null,
    cost numeric(18, 6) not null,
    has_own_cost boolean not null,
    uncosted text,
    shipping numeric(18, 6),
    lacks_rate boolean not null,
    has_stale_rate boolean not null,
    cost_currency text,
    original_cost numeric(18, 6)
);
