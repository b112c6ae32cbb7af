-- The last day that has a captured payment or spend, up to `today`.
select greatest(
    (
        select max(day) from silver.known_sales
        where
            amount is not null and status not in ('pending', 'failed')
            and day <= cast($today as date)
    ),
    (select max(day) from silver.known_spend where day <= cast($today as date))
) as last_day;
