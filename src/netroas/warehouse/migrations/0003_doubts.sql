alter table silver.sale_versions add column gateway_net numeric(18, 6);
alter table silver.sale_versions add column net_currency text;

-- By how much amount - fee - commission exceeds the gateway's own net, where that is worth doubt.
alter table silver.sales add column net_gap numeric(18, 6);
-- How much more a shop says that the order kept, or gave back, than its gateway's payments do.
alter table silver.sales add column shop_gap numeric(18, 6);
-- Why a pending payment no longer counts as pending: lapsed or retried.
alter table silver.sales add column given_up text;

-- An earlier netroas misread it, and its raw records lack what would mend that.
alter table control.runs add column is_outdated boolean;

-- Which edition of each thing that lives in code the stored data is in step with.
create table control.editions (
    name text not null,
    edition text not null
);

create or replace view silver.known_sales as
select *
from silver.sales
where known_from <= control.as_of() and control.as_of() < known_until;

create view control.known_windows as
select *
from control.windows
where known_from <= control.as_of() and control.as_of() < known_until;

create or replace view silver.live_sale_versions as
select *
from silver.sale_versions
where replaced_in is null and run_id not in (select id from control.withdrawn_runs);

-- A gateway's net is evidence only beside the amount and fee of its own version, in one currency.
create view silver.checked_sale_versions as
select *, amount - fee - coalesce(commission, 0) - checkable_net as own_gap
from (
    select
        *,
        case
            when
                status = 'paid' and amount is not null and fee is not null
                and coalesce(net_currency, currency) = currency
                and (fee = 0 or coalesce(fee_currency, currency) = currency)
                and (
                    coalesce(commission, 0) = 0
                    or coalesce(commission_currency, currency) = currency
                )
                then gateway_net
        end as checkable_net
    from silver.live_sale_versions
) as versions;
