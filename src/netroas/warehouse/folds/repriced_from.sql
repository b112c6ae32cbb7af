-- The first day on which the commits after `since` have changed what a unit costs, if any.
-- With `any_rate`, what any currency is worth, too.
select min(day) from (
    select since as day from silver.unit_costs
    where known_from > $since or (known_until > $since and known_until < 2147483647)
    union all
    select day from silver.rates
    where
        (known_from > $since or (known_until > $since and known_until < 2147483647))
        and ($any_rate or currency in (select currency from silver.unit_costs))
) as changes;
