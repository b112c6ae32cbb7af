-- A pseudonym stands for a forgotten customer, so that their leads still place their sales.
alter table silver.sale_versions add column pseudonym text;
alter table silver.sale_versions add column is_date_only boolean;
alter table silver.sale_versions add column is_event boolean;
alter table silver.sale_versions add column is_timed_to_minute boolean;
alter table silver.sale_versions add column payment_alias text;
alter table silver.sale_versions add column alias_ref bigint;

alter table silver.sales add column pseudonym text;
alter table silver.sales add column is_date_only boolean;
-- On one payment of each order: its largest captured one, or else its latest.
alter table silver.sales add column stands_for_order boolean;
-- The tracking of the nearest ancestor that has any.
alter table silver.sales add column parent_key bigint;
-- The tracking that places it and what gave that (parent, rule or lead), unless it is its own.
alter table silver.sales add column origin_key bigint;
alter table silver.sales add column evidence text;

alter table silver.trackings add column bare_channel text;
alter table silver.trackings add column unpaid_medium text;

create table silver.tracking_fields (
    tracking_key bigint not null,
    field text not null,
    value text not null
);

-- A forgotten lead's customer is its pseudonym.
create table silver.lead_versions (
    record_id bigint not null,
    run_id integer not null,
    replaced_in integer,
    source text not null,
    customer text not null,
    created_at timestamptz not null,
    is_date_only boolean,
    tracking_key bigint
);

-- A row per sign-up.
create table silver.leads (
    known_from integer not null,
    known_until integer not null default 2147483647,
    source text not null,
    customer text not null,
    created_at timestamptz not null,
    day date not null,
    is_date_only boolean not null,
    tracking_key bigint,
    rule integer, -- the first that fits it
    rule_key bigint,
    is_override boolean,
    is_counted boolean not null -- one of a customer's sign-ups on a day
);

-- [[attribution.rule]] of netroas.toml. What a rule names is a tracking like any other.
create table control.rules (
    rule integer not null, -- from 1, in the file's order
    origin_key bigint not null,
    is_override boolean not null,
    names_ad boolean not null, -- rather than only a channel
    since date not null,
    until date not null,
    product text, -- regular expressions, as is a condition's pattern
    affiliate text
);

create table control.rule_conditions (
    rule integer not null,
    field text not null,
    pattern text not null
);
