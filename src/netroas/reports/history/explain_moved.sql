-- The payments and lines of spend that may differ from what they were at commit `since`: those that
-- were written or closed after it and all in the `currencies` whose rates have changed, if any.
drop table if exists moved_sales;
create temp table moved_sales as
select distinct ref
from silver.sales
where
    known_from > $since
    or (known_until > $since and known_until < 2147483647)
    or (
        cast($currencies as text[]) is not null
        and array[currency, fee_currency, commission_currency, shipping_currency]
        && cast($currencies as text[])
    );

-- And those whose items have changed, or may cost something else from the day `repriced_from` on.
insert into moved_sales
select ref from silver.sales
where
    day >= cast($repriced_from as date)
    or (
        control.has_items() and order_ref in (
            select order_ref from silver.items
            where known_from > $since or (known_until > $since and known_until < 2147483647)
        )
    );
analyze moved_sales;

drop table if exists moved_spend;
create temp table moved_spend as
select distinct source, day, line_key
from silver.spend
where
    known_from > $since
    or (known_until > $since and known_until < 2147483647)
    or (cast($currencies as text[]) is not null and currency = any(cast($currencies as text[])));
analyze moved_spend;

-- The payments that stood on an import which has since been undone or superseded.
drop table if exists taken_back;
create temp table taken_back as
select distinct source, payment_id
from silver.sale_versions
where
    run_id in (
        select runs.id
        from control.runs as runs
        inner join control.commits as loading on runs.id = loading.run_id and loading.id <= $since
        inner join control.commits as taking
            on
                taking.id > $since
                and taking.run_id
                = case taking.cause when 'undo' then runs.id else superseded_by end
        where runs.id in (select id from control.withdrawn_runs)
    );
analyze taken_back;

-- What each of them brought to the period, at one moment and at the other.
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
