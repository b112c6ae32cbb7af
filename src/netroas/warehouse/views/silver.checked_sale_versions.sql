-- A gateway's net is evidence only beside the amount and fee of its own version, in one currency.
-- DuckDB gives a difference no more digits than its terms have.
select *, amount - cast(checkable_net as numeric(24, 6)) - fee - coalesce(commission, 0) as own_gap
from (
    select
        *,
        case
            when
                gateway_net is not null
                and status = 'paid' and amount is not null and fee is not null
                and coalesce(net_currency, currency) = currency
                and (fee = 0 or coalesce(fee_currency, currency) = currency)
                and (
                    coalesce(commission, 0) = 0
                    or coalesce(commission_currency, currency) = currency
                )
                then gateway_net
        end as checkable_net
    from silver.live_sale_versions
) as versions
