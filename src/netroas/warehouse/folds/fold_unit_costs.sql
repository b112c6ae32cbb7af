-- A row per SKU or product and first day: the cost that came last, until the next one's day.
drop table if exists folded_unit_costs;
create temp table folded_unit_costs as
with runs as (select * from control.runs where id in (select id from control.standing_runs)),

-- A sheet's new state replaces its old one, so a row that was taken out of it is gone.
latest_files as (select max(id) as id from runs where kind = 'file' group by source, file_name),

latest_runs as (
    select id from runs
    where
        kind != 'file'
        or id in (select id from latest_files)
),

latest as (
    select distinct on (1, 2, 3)
        sku is not null as is_sku,
        coalesce(sku, product) as target,
        coalesce(since, date '0001-01-01') as since,
        currency,
        unit_cost
    from silver.unit_cost_versions
    where replaced_in is null and run_id in (select id from latest_runs)
    order by 1 asc, 2 asc, 3 asc, record_id desc
)

select
    *,
    lead(since, 1, date '9999-12-31') over (partition by is_sku, target order by since) as until
from latest;
