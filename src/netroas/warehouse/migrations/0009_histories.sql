-- Each known person's captured payments, at the latest commit, beside their first purchase ever.
create table silver.latest_histories (
    ref bigint not null,
    first_ref bigint not null, -- which stands for the person
    tracking_key bigint,
    first_tracking_key bigint,
    day date not null,
    first_day date, -- null for someone who has made no purchase
    previous_day date, -- for a purchase, that of the one before
    is_purchase boolean not null,
    has_stale_rate boolean not null,
    net_revenue numeric(38, 16), -- null where the rate is missing
    source text not null,
    kind text not null,
    product text,
    affiliate text,
    evidence text,
    first_source text not null,
    first_kind text not null,
    first_product text,
    first_affiliate text,
    first_evidence text
);
