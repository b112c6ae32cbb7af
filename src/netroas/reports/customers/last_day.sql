-- The last day that has a captured payment or spend.
select greatest(
    (
        select max(day) from silver.known_sales
        where amount is not null and status not in ('pending', 'failed')
    ),
    (select max(day) from silver.known_spend)
) as last_day;
