-- Whether the bank has a rate for one of these currencies, and none of it is folded yet.
select count(*) > 0 as is_so
from silver.rate_versions
where
    currency in (
        select unnest(cast($currencies as text[]))
        except
        select currency from silver.rates
        where known_until = 2147483647 and base_currency = control.currency()
    )
    and base_currency = control.currency()
    and run_id in (select id from control.runs where kind = 'sync');
