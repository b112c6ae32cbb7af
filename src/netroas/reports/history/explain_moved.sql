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
insert into taken_back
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
