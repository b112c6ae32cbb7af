-- Each foreign currency's five latest rates.
select currency, day, rate
from (
    select *, row_number() over (partition by currency order by day desc) as place
    from silver.rates
    where
        known_from <= control.as_of() and control.as_of() < known_until
        and base_currency = control.currency()
) as rates
where place <= 5
order by currency asc, day desc;
