-- What each payment or line of spend that moved brought, at one moment and at the other.
drop table if exists shares;
create temp table shares (
    is_now boolean, source text, payment_id text, line_key bigint, day date, campaign text,
    gross_revenue numeric(38, 16), net_revenue numeric(38, 16), spend numeric(28, 12),
    original_spend numeric(20, 8), profit numeric(38, 24)
);

-- And how each payment stood, in its own currency and whatever its day, so that neither a rate nor
-- a new day reads as a refund or a sale.
drop table if exists states;
create temp table states as
select
    true as is_now, source, payment_id, order_source, order_id, refunds, chargebacks,
    net_revenue as kept, true as is_captured
from silver.known_sales
where false;

drop table if exists taken_back;
create temp table taken_back (source text, payment_id text);
